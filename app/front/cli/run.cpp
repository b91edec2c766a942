// warpstep run
#include <fcntl.h>
#include <termios.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "core/base/files.h"
#include "core/course/diff.h"
#include "core/session/launch_study.h"
#include "core/session/saved_run.h"
#include "core/speed/estimates.h"
#include "front/cli/commands.h"
#include "front/report/fix_report.h"
#include "front/report/report.h"
#include "front/report/running_report.h"
#include "front/report/safe_output.h"
#include "front/window/quit_signals.h"
#include "live/local/viewer_page.h"
#include "live/os/descriptor.h"
#include "live/os/input_copy.h"
#include "live/toolchain/compiler.h"

namespace warpstep::cli {
namespace {

ExitStatus exit_status(const session::Trace& trace) {
  const Step& last = *trace.steps.back();
  if (last.kind == StepKind::stopped) return last.is_at_error ? failure : limit_or_unsupported;
  const bool has_error = std::ranges::count(trace.findings, Severity::error, &Finding::severity) != 0;
  return has_error || last.kind == StepKind::crash || last.exit_code != 0 ? failure : success;
}

/// While it lives, what is written to standard output, here or by a child, goes to standard error.
class DivertedOutput {
 public:
  DivertedOutput() { dup2(STDERR_FILENO, STDOUT_FILENO); }
  ~DivertedOutput() { dup2(original_.get(), STDOUT_FILENO); }

 private:
  Descriptor original_{fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)};
};

/// Standard input, for the runs that test fixes.
class RepeatedInput {
 public:
  explicit RepeatedInput(bool is_needed) {
    if (is_needed && !is_file_) copy_.emplace(limit_of(Limit::output));
  }
  /// Call after the first run. Empty if there is none.
  std::filesystem::path file() { return copy_ ? copy_->finish() : is_file_ ? own_input : ""; }

 private:
  static constexpr const char* own_input = "/proc/self/fd/0";

  std::error_code ignored_;
  bool is_file_ = std::filesystem::is_regular_file(own_input, ignored_);
  std::optional<InputCopy> copy_;
};

/// Ctrl C and its like stop the run. They end Warpstep only as it exits, when it has printed what is known.
session::Trace run_until_signal(const Program& program, const recorder::RecordOptions& watch, double timeout,
                                RunningReport& report) {
  local::Run run(program, watch, [&](const std::vector<Finding>& known) { report.on_findings(known); });
  const ui::QuitSignals signals(
      [&](int signal) { run.interrupt(signal == SIGINT ? "you pressed Ctrl C" : "Warpstep was told to end"); });
  return local::run_to_end(run, timeout);
}

/// A program that is stopped, or crashes, may have turned the terminal's echo off.
session::Trace run_keeping_terminal(const Program& program, const recorder::RecordOptions& watch, double timeout,
                                    RunningReport& report) {
  termios modes{};
  const bool is_ours = tcgetpgrp(STDIN_FILENO) == getpgrp() && tcgetattr(STDIN_FILENO, &modes) == 0;
  session::Trace trace = run_until_signal(program, watch, timeout, report);
  if (is_ours && tcgetpgrp(STDIN_FILENO) == getpgrp()) tcsetattr(STDIN_FILENO, TCSANOW, &modes);
  return trace;
}

void print_findings(const Terminal& terminal, const Sources& sources, const session::Trace& trace,
                    const std::optional<SpeedReport>& speed, const ShownFindings& shown) {
  if (speed) {
    print_speed(terminal, sources, trace.steps, *speed);
    if (!trace.findings.empty()) std::fputc('\n', stderr);
  }
  shown.conclude(trace.findings);
  if (trace.times) terminal.print(CompilerMessage{Severity::note, {}, speed::explain(*trace.times)});
  if (const Step& last = *trace.steps.back(); last.kind == StepKind::stopped) terminal.print_stop(last);
}

narration::Ending ending_of(const Sources& sources, const session::Trace& trace, std::optional<std::string> successor) {
  return narration::sum_up(
      {sources, trace.steps, trace.device.value_or(DeviceInfo())}, trace.findings,
      {.why_registers_unchecked = trace.why_registers_unchecked, .successor = std::move(successor)});
}

void write_report(const RunOptions& options, const Program& program, const session::Trace& trace, DeviceKind device,
                  const std::optional<SpeedReport>& speed, const std::optional<narration::Ending>& ending,
                  const std::vector<fixes::TestedFix>& tested = {}) {
  if (!options.prints_json && options.json.empty()) return;
  const std::string report = make_report(program, trace, device, speed, ending, tested);
  if (!options.prints_json) {
    write_file(options.json, report);
  } else if (std::fputs(report.c_str(), stdout) < 0 || std::fflush(stdout) != 0) {
    throw UserError("the report could not be written to standard output.");
  }
}

void write_page(const RunOptions& options, const Target& target, const recording::Recording& recorded,
                const toolchain::Installation& installation) {
  if (options.html.empty()) return;
  const local::PageContent content =
      local::with_recording(target.build.sources[0].stem(), recording::encode_checked(recorded, options.html));
  replace_file(options.html, local::fill_page(load_viewer(installation), content));
}

/// Each part to the stream that the program gave it to.
void print_output(const recording::Recording& recorded) {
  std::string output;
  for (const auto& step : recorded.steps) output += step->output;
  std::size_t done = 0;
  const auto print_up_to = [&](std::size_t end, std::FILE* stream) {
    std::fwrite(output.data() + done, 1, end - done, stream);
    std::fflush(stream);
    done = end;
  };
  for (const AddressRange part : recorded.error_output) {
    print_up_to(part.begin, stdout);
    print_up_to(part.end(), stderr);
  }
  print_up_to(output.size(), stdout);
}

SpeedReport recorded_speed(const RunOptions& options, const recording::Recording& recorded) {
  SpeedReport report{.device = recorded.device_kind, .was_time_asked = options.time};
  for (const auto& step : recorded.steps) {
    for (const auto& launch : step->launches) {
      if (launch->run && !recorded.counts_traffic) {
        throw UserError(options.targets[0] +
                        " was recorded without --traffic. Record it again with that; or open it "
                        "in the window, whose Speed view counts a launch by replaying it.");
      }
      report.launches[launch->number] = {.why_no_occupancy = session::why_no_recorded_occupancy,
                                         .why_untimed = session::why_no_recorded_time};
    }
  }
  return report;
}

int print_recording(const RunOptions& options, const Target& target, const toolchain::Installation& installation) {
  const std::filesystem::path& file = target.build.sources[0];
  const recording::Recording recorded = recording::load(file);
  std::optional<SpeedReport> speed;
  if (options.traffic || options.time) speed = recorded_speed(options, recorded);
  const session::State state = session::to_state(recorded, file);
  const Terminal terminal(recorded.sources);
  terminal.print(recorded.messages);
  std::optional<DivertedOutput> diverted;
  if (options.prints_json) diverted.emplace();
  print_output(recorded);
  print_findings(terminal, recorded.sources, state.trace, speed, ShownFindings(terminal));
  const narration::Ending ending =
      ending_of(recorded.sources, state.trace, recorded.lesson ? std::optional<std::string>("") : std::nullopt);
  terminal.print(ending);
  diverted.reset();
  write_report(options, *state.program, state.trace, recorded.device_kind, speed, ending);
  write_page(options, target, recorded, installation);
  return exit_status(state.trace);
}

recorder::RecordOptions watching(const RunOptions& options, const Target& target, bool is_recorded,
                                 RunningReport& report, recorder::RecordOptions watch) {
  watch.arguments = options.arguments;
  watch.captures_output = false;
  // A lesson's notes may quote the counts.
  watch.counts_traffic = options.traffic || options.time || (is_recorded && target.lesson);
  watch.estimates_launches = watch.counts_traffic;
  if (is_recorded) {
    watch.tee = std::make_shared<recorder::OutputTee>();
  } else {
    watch.limits.per_buffer = Contents::page_size;  // Nothing is drawn, and a diagnosis needs only the pointers.
    // Enough to ask which thread wrote a wrong result.
    watch.capture_budget = std::uint64_t{64} << 20U;
    watch.indexes_reads = false;
  }
  watch.on_progress = [&report](const recorder::Progress& progress) { report.on_progress(progress); };
  return watch;
}

}  // namespace

int run_command(const RunOptions& options, const toolchain::Installation& installation) {
  const Target target = find_target(options, installation);
  if (!options.json.empty()) check_output(options.json, target.build.sources);
  if (target.is_recording && !options.record.empty())
    throw UserError(options.targets[0] + " is a recording already, so it cannot go with --record.");
  if (target.is_recording && options.fix)
    throw UserError(options.targets[0] + " is a recording, which cannot be run again. Give --fix its source file.");
  if (!options.html.empty()) recording::check_destination(options.html, {}, recording::Form::page);
  if (target.is_recording) return print_recording(options, target, installation);
  if (!options.record.empty()) recording::check_destination(options.record);

  const local::DeviceChoice machine(options.device);
  machine.require_device();
  const Program program = toolchain::compile(machine.aimed(target.build), installation);
  const local::DeviceChoice device = machine.for_program(
      program, target.lesson ? target.lesson->variants[target.variant].needs : course::DeviceNeeds());
  const Terminal terminal(program.sources);
  terminal.print(program.messages);
  std::optional<DivertedOutput> diverted;
  if (options.prints_json) diverted.emplace();
  RepeatedInput input(options.fix && syntax::reads_standard_input(program.sources));
  const auto test_fixes = [&](const session::Trace& trace) {
    if (!options.fix) return std::vector<fixes::TestedFix>();
    return print_fixes(terminal, {target.build, target.profile, options.arguments, input.file()}, program, trace,
                       options.timeout, installation);
  };
  if (!program.compiled()) {
    const std::vector<fixes::TestedFix> tested = test_fixes({});
    diverted.reset();
    write_report(options, program, {}, device.kind(target.profile), std::nullopt, std::nullopt, tested);
    return bad_usage;
  }

  RunningReport running(terminal, program.sources, options.timeout);
  const bool is_recorded = !options.record.empty() || !options.html.empty();
  const recorder::RecordOptions watch =
      watching(options, target, is_recorded, running, device.record_options(installation, target.profile));
  const std::string why_simulated = device.why_simulated(target.profile);
  print_fallback(why_simulated);
  session::Trace trace = run_keeping_terminal(program, watch, options.timeout, running);
  const ShownFindings& shown = running.end();
  const bool is_quitting = ui::QuitSignals::stop_catching();
  trace.why_simulated = why_simulated;
  std::optional<SpeedReport> speed;
  if ((options.traffic || options.time) && !is_quitting) {
    std::optional<local::TimingOptions> timing;
    if (options.time) timing = {options.arguments, options.timeout};
    speed = measure_speed(target.build, program, trace.steps, device.kind(target.profile), installation, timing);
  }
  print_findings(terminal, program.sources, trace, speed, shown);
  const narration::Ending ending = ending_of(
      program.sources, trace, target.lesson ? course::successor_of(*target.lesson, target.variant) : std::nullopt);
  terminal.print(ending);
  const std::vector<fixes::TestedFix> tested = is_quitting ? std::vector<fixes::TestedFix>() : test_fixes(trace);
  diverted.reset();

  write_report(options, program, trace, device.kind(target.profile), speed, ending, tested);
  if (is_recorded) {
    recording::Recording made = session::to_recording(program, trace);
    made.device_kind = device.kind(target.profile);
    made.profile = target.profile;
    made.counts_traffic = watch.counts_traffic;
    made.error_output = watch.tee->error_parts();
    if (target.lesson) made.lesson = session::excerpt(*target.lesson, target.lesson->variants[target.variant]);
    if (!options.record.empty()) recording::save(made, options.record);
    write_page(options, target, made, installation);
  }
  return exit_status(trace);
}

}  // namespace warpstep::cli
