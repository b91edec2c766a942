#include "diagnosis/diagnoser.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "diagnosis/causes.h"
#include "diagnosis/error_codes.h"

namespace warpstep::diagnosis {
namespace {

/// Whether the launch was to be given a pointer into `block`.
bool is_argument(const Launch& launch, const Region& block) {
  return std::ranges::any_of(launch.arguments, [&](const Argument& argument) {
    const Contents bytes = Contents::from(argument.bytes);
    for (std::uint64_t offset = 0; offset < argument.bytes.size(); offset += sizeof(Address)) {
      if (block.range.contains(bytes.read_bits(offset, sizeof(Address)).value_or(0))) return true;
    }
    return false;
  });
}

}  // namespace

std::size_t Diagnoser::add(Finding finding) {
  const auto same = std::ranges::find_if(findings_, [&](const Finding& other) {
    return other.kind == finding.kind && other.location == finding.location;
  });
  if (same != findings_.end()) return same - findings_.begin();
  // A second misuse of the same bad memory is the same mistake.
  const auto cause = std::ranges::find_if(findings_, [&](const Finding& other) {
    const bool is_about_pointer = other.kind == "use-after-free" || other.kind == "uninitialized-pointer";
    return is_about_pointer && finding.severity == Severity::error && !other.regions.empty() &&
           !finding.regions.empty() && other.regions[0] == finding.regions[0];
  });
  if (cause != findings_.end()) {
    add_consequence(cause - findings_.begin(), finding.location, finding.message);
    return cause - findings_.begin();
  }
  std::erase_if(finding.related, [](const Related& related) { return !related.location.known(); });
  finding.step = step_;
  findings_.push_back(std::move(finding));
  return findings_.size() - 1;
}

void Diagnoser::add_consequence(std::size_t finding, SourceLocation location, std::string note) {
  std::vector<Related>& related = findings_[finding].related;
  const auto is_known = [&](const Related& other) { return other.location == location && other.note == note; };
  if (std::ranges::none_of(related, is_known)) related.push_back({location, std::move(note), step_});
}

void Diagnoser::examine(const Evidence& evidence) {
  const Step& step = evidence.now();
  step_ = evidence.steps.size() - 1;
  for (const auto& launch : step.launches) {
    if (!is_failure(launch->status) || launch->status == step.errors.sticky) continue;
    const std::size_t finding = add(explain_refused_launch(evidence, *launch));
    if (std::ranges::count(refusals_, finding, &Refusal::finding) == 0) refusals_.push_back({finding, launch});
  }
  for (const EarlyAccess& access : step.early_accesses) add(explain_early_access(evidence, access));
  for (const auto& launch : step.finished) {
    for (Finding& finding : explain_kernel_run(evidence, *launch)) {
      const bool is_error = finding.severity == Severity::error;
      const std::size_t index = add(std::move(finding));
      if (!is_error || fault_ != 0 || !launch->run) continue;
      fault_ = launch->run->fault;
      fault_finding_ = index;
    }
  }
  for (const Call& call : step.calls) examine_call(evidence, call);
  if (step.is_last()) examine_end(evidence);
}

void Diagnoser::examine_call(const Evidence& evidence, const Call& call) {
  for (Refusal& refusal : refusals_) follow_refusal(evidence, call, refusal);
  if (!is_failure(call.status) || call.kind == CallKind::read_error) return;
  if (fault_ != 0 && (call.status == fault_ || call.status == evidence.now().errors.sticky)) {
    ++fault_reports_;
    if (fault_reports_ == 1)
      add_consequence(fault_finding_, call.location,
                      fmt::format("the fault is reported only here, as error {}", error_label(call.status)));
    if (fault_reports_ == 2)
      add_consequence(fault_finding_, call.location,
                      "the error is sticky: this call fails too, as does all later work on the GPU");
  } else if (call.kind != CallKind::launch) {
    add(explain_failed_call(evidence, call));
  }
}

void Diagnoser::follow_refusal(const Evidence& evidence, const Call& call, Refusal& refusal) {
  if (call.kind == CallKind::read_error && call.status == refusal.launch->status &&
      !std::exchange(refusal.collected, true)) {
    add_consequence(
        refusal.finding, call.location,
        fmt::format("`{}` collects the error here{}", call.name, call.result_used ? "" : ", but the program drops it"));
  }
  const Region* source =
      call.kind == CallKind::copy && call.status == 0 ? evidence.now().region_at(call.source) : nullptr;
  if (source != nullptr && is_cuda_space(source->space) && is_argument(*refusal.launch, *source) &&
      !std::exchange(refusal.copied_back, true)) {
    add_consequence(refusal.finding, call.location,
                    fmt::format("this copy succeeds, but the kernel never touched {}", block_name(*source)));
    findings_[refusal.finding].regions.push_back(source->id);
  }
}

void Diagnoser::examine_end(const Evidence& evidence) {
  const Step& step = evidence.now();
  for (const Refusal& refusal : refusals_) {
    if (!refusal.collected && step.kind == StepKind::exit)
      add_consequence(refusal.finding, step.location, "the program ends without ever asking for the error");
  }
  if (step.kind == StepKind::crash && std::ranges::none_of(step.early_accesses, &EarlyAccess::fatal)) {
    Finding crash = explain_crash(evidence);
    const auto first_error = std::ranges::find(findings_, Severity::error, &Finding::severity);
    if (crash.kind == "crash" && first_error != findings_.end()) {
      add_consequence(first_error - findings_.begin(), crash.location, crash.message);
    } else {
      add(std::move(crash));
    }
  }
  // A program that gives up after an error is not expected to tidy up.
  if (step.kind == StepKind::exit && step.exit_code == 0 && !has_error()) {
    for (Finding& leak : explain_leaks(evidence)) add(std::move(leak));
  }
}

bool Diagnoser::has_error() const { return std::ranges::count(findings_, Severity::error, &Finding::severity) != 0; }

}  // namespace warpstep::diagnosis
