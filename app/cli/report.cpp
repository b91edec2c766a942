#include "cli/report.h"

#include <nlohmann/json.hpp>

#include "diagnosis/error_codes.h"

namespace warpstep::cli {
namespace {

using Json = nlohmann::ordered_json;

constexpr int report_format = 1;

Json located(const Sources& sources, SourceLocation location, Json entry) {
  entry["file"] = sources.name_of(location);
  entry["line"] = location.line;
  return entry;
}

Json describe(const Sources& sources, const Finding& finding) {
  Json entry = located(sources, finding.location, {{"kind", finding.kind}, {"severity", name_of(finding.severity)}});
  entry["message"] = finding.message;
  entry["fix"] = finding.fix;
  entry["related"] = Json::array();
  for (const Related& related : finding.related)
    entry["related"].push_back(located(sources, related.location, {{"note", related.note}}));
  return entry;
}

Json describe(const Sources& sources, const Launch& launch) {
  const auto triple = [](Dim3 shape) { return Json::array({shape.x, shape.y, shape.z}); };
  return located(sources, launch.location,
                 {{"kernel", launch.kernel},
                  {"status", launch.status},
                  {"grid", triple(launch.shape.grid)},
                  {"block", triple(launch.shape.block)},
                  {"fault", launch.run ? launch.run->fault : 0},
                  {"checked", launch.run && launch.run->unchecked.empty()}});
}

}  // namespace

std::string make_report(const Program& program, const session::Record& record, DeviceKind device) {
  const Sources& sources = program.sources;
  Json report = {{"format", report_format},
                 {"device", device == DeviceKind::gpu ? "gpu" : "sim"},
                 {"device_name", record.device ? Json(record.device->name) : Json()},
                 {"exit", {{"code", nullptr}, {"signal", nullptr}}},
                 {"stopped", nullptr}};
  for (const char* list : {"calls", "launches", "findings", "compiler"}) report[list] = Json::array();
  for (const auto& step : record.steps) {
    for (const Call& call : step->calls) {
      report["calls"].push_back(located(sources, call.location,
                                        {{"name", call.name},
                                         {"status", call.status},
                                         {"status_name", diagnosis::error_name(call.status)},
                                         {"result_used", call.result_used}}));
    }
    for (const auto& launch : step->launches) report["launches"].push_back(describe(sources, *launch));
    if (step->kind == StepKind::exit) report["exit"]["code"] = step->exit_code;
    if (step->crash) report["exit"]["signal"] = step->crash->signal;
    if (step->kind == StepKind::stopped)
      report["stopped"] = located(sources, step->location, {{"reason", step->stop_reason}});
  }
  for (const Finding& finding : record.findings) report["findings"].push_back(describe(sources, finding));
  for (const CompilerMessage& message : program.messages) {
    report["compiler"].push_back(
        located(sources, message.location,
                {{"severity", name_of(message.severity)}, {"message", message.text}, {"fix", message.fix}}));
  }
  return report.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace warpstep::cli
