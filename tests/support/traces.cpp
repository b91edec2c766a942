#include "support/traces.h"

#include <algorithm>
#include <ranges>

namespace warpstep::testing {

namespace fs = std::filesystem;

std::string output_of(const session::Trace& record) {
  std::string text;
  for (const auto& step : record.steps) text += step->output;
  return text;
}

std::string transcript_of(const session::Trace& record) {
  const Step& last = *record.steps.back();
  return output_of(record) + (last.kind == StepKind::exit ? "[exit " + std::to_string(last.exit_code) + "]\n"
                                                          : "[no exit] " + last.stop_reason);
}

std::vector<std::string> findings_of(const session::Trace& record) {
  std::vector<std::string> found;
  found.reserve(record.findings.size());
  for (const Finding& finding : record.findings)
    found.push_back(name_of(finding.kind) + ":" + std::to_string(finding.location.line));
  return found;
}

int line_marked(const fs::path& source, const std::string& comment) {
  const std::string text = read_file(source);
  const auto before = std::string_view(text).substr(0, text.find("// " + comment + "\n"));
  return static_cast<int>(std::ranges::count(before, '\n')) + 1;
}

const Step& last_step_on(const session::Trace& record, int line) {
  for (const auto& step : record.steps | std::views::reverse) {
    if (step->location.line == line) return *step;
  }
  throw std::runtime_error("no step ran line " + std::to_string(line));
}

const Region& region_named(const Step& step, std::string_view name) {
  const auto found = std::ranges::find(step.regions, name, &Region::name);
  if (found == step.regions.end()) throw std::runtime_error("no region is called " + std::string(name));
  return *found;
}

Layout guess_shape(const Step& step, const Region& buffer, const Steps& history) {
  KeptLayout kept;
  kept.update(step, buffer, history);
  return kept.get();
}

}  // namespace warpstep::testing
