// warpstep lessons
#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <set>
#include <thread>

#include "cli/commands.h"
#include "course/notes.h"
#include "session/run.h"
#include "toolchain/compiler.h"

namespace warpstep::cli {
namespace {

std::vector<std::string> check(const course::Lesson& lesson, const course::Variant& variant,
                               const session::DeviceChoice& device, const toolchain::Installation& installation) {
  const Program program = toolchain::compile(variant.source, installation);
  if (program.compiled()) {
    const session::Record record =
        session::run_to_end(program, device.record_options(installation, variant.profile), default_timeout);
    return course::check_variant(lesson, variant, program.sources, record.steps, record.findings);
  }
  std::vector<std::string> problems;
  problems.reserve(program.messages.size());
  for (const CompilerMessage& message : program.messages) {
    problems.push_back(fmt::format("{}:{}: {}", variant.source.string(), message.location.line, message.text));
  }
  return problems;
}

/// Fills the installation's own cache, which the build does so that a lesson opens at once.
int compile_ahead(const std::vector<course::Lesson>& lessons, toolchain::Installation installation) {
  installation.user_cache = installation.share("compiled");
  std::set<std::filesystem::path> unique;
  for (const course::Lesson& lesson : lessons) {
    for (const course::Variant& variant : lesson.variants) unique.insert(variant.source);
  }
  const std::vector sources(unique.begin(), unique.end());
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    bool all_compiled = true;
    for (std::size_t i = next++; i < sources.size(); i = next++) {
      const Program program = toolchain::compile(sources[i], installation);
      all_compiled &= program.compiled();
      if (!program.compiled()) fmt::print(stderr, "{}: {}\n", sources[i].string(), program.messages.back().text);
    }
    return all_compiled;
  };
  std::vector<std::future<bool>> workers(std::clamp(std::thread::hardware_concurrency(), 1U, 8U));
  for (auto& worker : workers) worker = std::async(std::launch::async, work);
  return std::ranges::all_of(workers, [](auto& worker) { return worker.get(); }) ? success : bad_usage;
}

}  // namespace

int lessons_command(const LessonsOptions& options, const toolchain::Installation& installation) {
  const auto lessons = course::load_lessons(options.folder.empty() ? installation.share("lessons")
                                                                   : std::filesystem::path(options.folder));
  if (options.compile) return compile_ahead(lessons, installation);
  const session::DeviceChoice device(options.check ? options.device : session::DeviceRequest::simulator);
  device.require_device();
  std::size_t width = 0;
  for (const course::Lesson& lesson : lessons) width = std::max(width, lesson.id.size());

  ExitStatus status = success;
  for (const course::Lesson& lesson : lessons) {
    bool passed = true;
    for (const course::Variant& variant : options.check ? lesson.variants : std::vector<course::Variant>()) {
      for (const std::string& problem : check(lesson, variant, device, installation)) {
        fmt::print(stderr, "{}\n", problem);
        passed = false;
        status = failure;
      }
    }
    fmt::print("{:{}}  {}{}\n", lesson.id, width, !options.check ? "" : passed ? "ok      " : "FAILED  ", lesson.title);
    std::fflush(stdout);
  }
  return status;
}

}  // namespace warpstep::cli
