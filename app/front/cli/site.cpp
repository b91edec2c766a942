// warpstep site
#include <fmt/format.h>

#include "core/base/files.h"
#include "core/base/in_parallel.h"
#include "core/base/names.h"
#include "core/course/lesson_files.h"
#include "core/course/lesson_runs.h"
#include "core/session/saved_run.h"
#include "front/cli/commands.h"
#include "front/cli/progress_line.h"
#include "front/handout/notebook.h"
#include "front/handout/site_folder.h"
#include "front/report/safe_output.h"
#include "front/report/terminal.h"
#include "live/local/viewer_page.h"
#include "live/os/temporary_folder.h"
#include "live/toolchain/compiler.h"

namespace warpstep::cli {
namespace {

namespace fs = std::filesystem;

struct SiteRun {
  const course::Lesson* lesson = nullptr;
  course::LessonRun run;
};

struct RecordedRun {
  Program program;
  std::string script;  ///< Empty if it does not compile.
  bool was_stopped = false;
};

RecordedRun record_run(const SiteRun& job, double timeout, const toolchain::Installation& installation) {
  const course::Variant* variant = job.run.variant ? &job.lesson->variants[*job.run.variant] : nullptr;
  const Profile profile = variant != nullptr ? variant->profile : Profile::standard;
  BuildRequest build{{variant != nullptr ? variant->source : job.lesson->exercise->starter}};
  std::optional<TemporaryFolder> folder;
  if (!job.run.values.empty()) course::apply_values(job.run.values, *job.lesson, folder.emplace().path(), build);
  RecordedRun result{toolchain::compile(build, installation)};
  if (!result.program.compiled()) return result;
  recorder::RecordOptions options =
      local::DeviceChoice(local::DeviceRequest::simulator).record_options(installation, profile);
  options.counts_traffic = options.estimates_launches = true;
  const session::Trace trace = local::run_to_end(result.program, options, timeout);
  recording::Recording made = session::to_recording(result.program, trace);
  made.profile = profile;
  result.script = local::as_script(recording::encode_checked(made, course::name_of(*job.lesson, job.run)));
  result.was_stopped = trace.steps.back()->kind == StepKind::stopped && !trace.steps.back()->is_at_error;
  return result;
}

void add_files(const course::Lesson& lesson, local::PageContent& content) {
  const std::string settings = read_file(lesson.file);
  for (const fs::path& file : course::files_of(lesson)) {
    if (file.is_absolute() && file != lesson.file && settings.find(file.native()) != std::string::npos) {
      throw UserError(
          printable(fmt::format("{} names {} by an absolute path. A site needs one from the lesson's folder.",
                                lesson.file.string(), file.string())));
    }
    const fs::path within = file.lexically_relative(lesson.file.parent_path());
    content.files[(fs::path("/share/lessons") / lesson.id / within).lexically_normal()] = read_file(file);
  }
}

}  // namespace

std::string load_viewer(const toolchain::Installation& installation) {
  ProgressLine progress;
  return local::load_viewer(installation, [&](const std::string& text) { progress.show(text); });
}

int site_command(const SiteOptions& options, const toolchain::Installation& installation) {
  const fs::path shipped = installation.share("lessons");
  const fs::path source = options.lessons.empty() ? shipped : fs::path(options.lessons);
  const std::vector<course::Lesson> lessons = course::load_lessons(source);
  SiteFolder site(options.folder);
  local::PageContent content;
  std::vector<SiteRun> jobs;
  for (const course::Lesson& lesson : lessons) {
    add_files(lesson, content);
    for (course::LessonRun& run : course::runs_of(lesson)) jobs.push_back({&lesson, std::move(run)});
    if (!lesson.exercise) continue;
    const bool is_shipped = fs::equivalent(fs::canonical(lesson.file).parent_path().parent_path(), shipped);
    // Colab opens one by its address. A page in a folder can download only what it holds itself.
    const std::string address = "notebooks/" + lesson.id + ".ipynb";
    site.add(address, content.files["/" + address] = exercise_notebook(lesson, is_shipped, options.requirement));
  }
  std::string viewer = load_viewer(installation);

  // The address follows from the bytes, so no browser's cache holds an older script under it.
  const auto store = [&](const std::string& script) {
    std::string address = fmt::format("runs/{:016x}.js", stable_digest(script));
    site.add(address, script);
    return address;
  };
  ExitStatus status = success;
  ProgressLine progress;
  in_parallel<RecordedRun>(
      jobs.size(), cores_up_to(8), [&](std::size_t i) { return record_run(jobs[i], options.timeout, installation); },
      [&](std::size_t i, const RecordedRun& recorded) {
        const std::string name = course::name_of(*jobs[i].lesson, jobs[i].run);
        if (recorded.script.empty() || recorded.was_stopped) progress.erase();
        if (recorded.script.empty()) {
          Terminal(recorded.program.sources).print(recorded.program.messages);
          if (jobs[i].run.variant && jobs[i].run.values.empty())
            throw UserError(printable(name) + " does not compile, so the site was not finished.");
          // A slider may go too far on purpose, and a starter need not have a `main`.
          return fmt::print(stderr, "warpstep: {} does not compile. The site will say so.\n", printable(name));
        }
        if (recorded.was_stopped) {
          fmt::print(stderr, "warpstep: {} was stopped before its end. The site has it as far as it came.\n",
                     printable(name));
          status = limit_or_unsupported;
        }
        content.runs[name] = store(recorded.script);
        progress.show(fmt::format("Recorded {} of {} runs: {}", i + 1, jobs.size(), printable(name)));
      });
  site.finish(local::fill_page(std::move(viewer), content, store));
  progress.erase();
  fmt::print("Wrote {}, with {} {} and {} {}. Each exercise's solution is in it.\n",
             printable((fs::path(options.folder) / "index.html").string()), lessons.size(),
             lessons.size() == 1 ? "lesson" : "lessons", jobs.size(), jobs.size() == 1 ? "run" : "runs");
  return status;
}

}  // namespace warpstep::cli
