#include "core/simulator/instructions/form_launch.h"

#include <cmath>
#include <sstream>

namespace warpstep::testing {
namespace {

/// Infinities, NaNs and the sign of a zero must match even in an approximation.
bool is_within_bound(const Form& form, const Case& simulated, std::uint64_t recorded) {
  const bool is_pair = form.result.ends_with("x2");
  const std::string type = form.result.substr(0, form.result.find('x'));
  for (unsigned shift = 0; shift <= (is_pair ? 16 : 0); shift += 16) {
    const double ours = real_value(type, simulated.result >> shift);
    const double theirs = real_value(type, recorded >> shift);
    const bool is_same = ((simulated.result ^ recorded) >> shift << (64 - width_of_kind(type))) == 0;
    const double input = real_value(type, simulated.sources[0] >> shift);
    if (is_same) continue;
    if (!std::isfinite(ours) || ours == theirs || !(std::abs(ours - theirs) <= form.bound(input, ours))) return false;
  }
  return true;
}

/// Empty when they agree.
std::string disagreement(const Form& form, const std::vector<Case>& cases, const Recording& recording) {
  std::ostringstream text;
  int count = 0;
  for (std::size_t i = 0; i < recording.listed.size() && count < 4; ++i) {
    const std::uint64_t recorded = recording.listed[i];
    if (cases[i].result == recorded || (form.bound != nullptr && is_within_bound(form, cases[i], recorded))) continue;
    text << std::hex << "\n ";
    for (std::size_t source = 0; source < form.sources.size(); ++source) text << ' ' << cases[i].sources[source];
    text << " gives " << cases[i].result << " but on the GPU " << recorded;
    ++count;
  }
  if (count == 0 && form.bound == nullptr && digest_of(cases) != recording.digest)
    text << " differs in an unlisted case";
  return text.str();
}

}  // namespace

simulator::End simulate(const Form& form, std::vector<Case>& cases) {
  const FormLaunch launch(form, cases);
  return run_launch(launch.kernel, launch.request).end;
}

std::string disagreements(const std::map<std::string, Recording>& table) {
  const std::vector<Form> forms = all_forms();
  std::string problems = table.size() == forms.size() ? "" : "The table needs recording again.\n";
  std::map<std::vector<std::string>, std::vector<Case>> inputs;
  for (const Form& form : forms) {
    if (!inputs.contains(form.sources)) inputs[form.sources] = cases_for(form.sources);
    std::vector<Case> cases = inputs[form.sources];
    const auto recorded = table.find(form.name());
    const std::string problem = recorded == table.end() ? " has not been recorded"
                                : simulate(form, cases) != simulator::End::finished
                                    ? " does not run"
                                    : disagreement(form, cases, recorded->second);
    if (!problem.empty()) problems += form.name() + problem + '\n';
  }
  return problems;
}

}  // namespace warpstep::testing
