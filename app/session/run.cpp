#include "session/run.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/watchdog.h"

namespace warpstep::session {

Run::Run(const Program& program, const timeline::RecordOptions& options)
    : sources_(program.sources),
      recorder_(program, options),
      diagnoser_(program),
      record_{.types = recorder_.types(), .device_store = options.device_store},
      overseer_(
          recorder_.process(), [this](std::string reason) { interrupt(std::move(reason)); },
          [this] { recorder_.kill(); }, [this] { return recorder_.bookkeeping(); }) {}

void Run::interrupt(std::string reason) {
  recorder_.interrupt(std::move(reason));
  overseer_.expect_end();
}

void Run::advance() {
  overseer_.set_running(true);
  record_.steps.push_back(recorder_.next());
  overseer_.set_running(false);
  recorder_.make_room(record_.steps);
  record_.device = recorder_.device();
  diagnoser_.examine({sources_, record_.steps, record_.device.value_or(DeviceInfo())});
  record_.findings = diagnoser_.findings();
  std::ranges::stable_sort(record_.findings, {}, &Finding::severity);
}

std::string overtime_reason(double timeout) {
  return fmt::format("it ran past the time limit of {} s, which --timeout raises", timeout);
}

Record run_to_end(const Program& program, const timeline::RecordOptions& options, double timeout,
                  const std::stop_token& stop) {
  Run run(program, options);
  const std::jthread watchdog = start_watchdog(timeout, [&] { run.interrupt(overtime_reason(timeout)); });
  const std::stop_callback on_stop(stop, [&] { run.interrupt("you pressed Stop"); });
  while (!run.record().is_finished()) run.advance();
  return run.record();
}

}  // namespace warpstep::session
