#include "support/programs.h"

#include <algorithm>
#include <cstdlib>
#include <ranges>
#include <thread>

#include "live/toolchain/compiler.h"

namespace warpstep::testing {

namespace fs = std::filesystem;

toolchain::Installation installation() {
  toolchain::Installation current = toolchain::Installation::current();
  current.user_cache = current.prefix / "test-cache/warpstep";
  return current;
}

fs::path data_path(const std::string& name) { return installation().share("tests") / "data" / name; }

fs::path Scratch::write(const std::string& name, std::string_view text) const {
  fs::create_directories((path() / name).parent_path());
  write_file(path() / name, text);
  return path() / name;
}

Program compiled(const fs::path& source, const std::vector<std::string>& flags) {
  Program program = toolchain::compile(BuildRequest{{source}, flags}, installation());
  if (!program.compiled()) throw std::runtime_error(program.messages.back().text);
  return program;
}

session::Trace run(const fs::path& source, const Setting& setting) {
  recorder::RecordOptions options = local::DeviceChoice(setting.device).record_options(installation(), setting.profile);
  options.arguments = setting.arguments;
  options.device_store = gpu::make_device_store();
  return local::run_to_end(compiled(source, setting.flags), options, setting.timeout);
}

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

toolchain::ToolResult command(std::vector<std::string> arguments, std::map<std::string, std::string> environment) {
  arguments.insert(arguments.begin(), installation().prefix / "bin/warpstep");
  environment["XDG_CACHE_HOME"] = installation().user_cache.parent_path();
  const Scratch data;
  environment.emplace("XDG_DATA_HOME", data.path());
  return toolchain::run_tool(arguments, {.environment = environment});
}

bool comes_true(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(2);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return true;
}

void skip_without_gpu() {
  const gpu::GpuProbe probe = gpu::probe_gpu();
  if (!probe.available) GTEST_SKIP() << "This test needs a GPU, and " << probe.problem << ".";
}

}  // namespace warpstep::testing
