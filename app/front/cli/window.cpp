// warpstep, with no command
#include "front/window/window.h"

#include <charconv>

#include "core/recording/recording.h"
#include "front/cli/commands.h"
#include "live/local/live_backend.h"
#include "live/toolchain/compiler.h"
#include "live/toolchain/project/project.h"

namespace warpstep::cli {
namespace {

template <class T>
bool parse_number(std::string_view text, T& number) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end();
}

void parse_size(std::string_view text, ui::WindowRequest& request) {
  const std::size_t cross = text.find('x');
  if (cross == std::string_view::npos || !parse_number(text.substr(0, cross), request.width) ||
      !parse_number(text.substr(cross + 1), request.height) || request.width < 800 || request.height < 500 ||
      request.width > 8192 || request.height > 8192) {
    throw UserError("--size takes a width and a height from 800x500 to 8192x8192, such as 1280x720, not `" +
                    std::string(text) + "`.");
  }
}

/// A mistyped name or a damaged recording is reported on the terminal rather than in a window.
void check_target(const Target& target) {
  if (target.is_recording) {
    recording::load(target.build.sources[0]);
  } else if (!target.build.project) {
    toolchain::check_request(target.build);
  }
}

void add_tab(const std::string& tab, session::Start& start) {
  if (tab.empty()) return;
  if (!start.lesson) throw UserError("--tab needs a lesson to open.");
  start.tab.kind = tab == "diff" ? session::LessonTab::Kind::diff : session::LessonTab::Kind::exercise;
  if (tab == "diff" ? start.lesson->variants.size() < 2 : !start.lesson->exercise)
    throw UserError("the lesson " + start.lesson->id + " has no " + tab + ".");
}

void add_inside(const WindowOptions& options, const toolchain::Installation& installation, session::Start& start) {
  if (!options.inside.empty() && (!parse_number(options.inside, start.launch) || start.launch == 0))
    throw UserError("--inside takes a launch's number, counting from 1, not `" + options.inside + "`.");
  if (!options.view.empty()) {
    start.launch = std::max(start.launch, 1U);
    start.view = *session::kernel_view_named(options.view);
  }
  if (options.compare.empty()) return;
  TargetOptions compared{.targets = {options.compare}};
  if (find_project(compared)) throw UserError("--compare takes a file, and not a project.");
  if (!recording::is_recording(options.compare)) {
    compared.nvcc_flags = options.nvcc_flags;
    compared.profile = options.profile;
  }
  const Target other = find_target(compared, installation);
  check_target(other);
  start.compared = {std::filesystem::path(options.compare).filename(), {other.build, other.profile, options.arguments}};
}

}  // namespace

int window_command(const WindowOptions& options, const toolchain::Installation& installation) {
  const local::DeviceChoice device(options.device);
  // A screenshot shows a lesson as it was written, and leaves no trace.
  ui::WindowRequest request{.start = {.share = installation.share(""),
                                      .user_data = options.screenshot.empty() ? installation.user_data : "",
                                      .lessons = course::load_lessons(installation.share("lessons")),
                                      .is_presenting = options.present},
                            .screenshot = options.screenshot,
                            .is_light = options.theme == "light"};
  session::Start& start = request.start;
  if (!options.size.empty()) parse_size(options.size, request);
  if (options.step == "end") {
    start.step = SIZE_MAX;
  } else if (!options.step.empty() && !parse_number(options.step, start.step)) {
    throw UserError("--step takes a step's number, counting from 0, or `end`, not `" + options.step + "`.");
  }
  if (!options.screenshot.empty() && request.screenshot.extension() != ".png" &&
      request.screenshot.extension() != ".PNG") {
    throw UserError("--screenshot writes a PNG, so its name must end in .png, not `" + options.screenshot + "`.");
  }
  if (options.targets.size() == 1 && course::holds_lessons(options.targets[0])) {
    course::put_first(course::load_lessons(options.targets[0], &start.notices), start.lessons);
  } else if (const auto project = find_project(options); project && options.screenshot.empty()) {
    // The window asks before it runs the build.
    start.request = {.profile = options.profile.value_or(Profile::standard), .arguments = options.arguments};
    start.request->build = toolchain::request_for_project(*project, options.nvcc_flags);
    add_inside(options, installation, start);
  } else if (!options.targets.empty()) {
    Target target = find_target(options, installation);
    check_target(target);
    start.request = {target.build, target.profile, options.arguments};
    start.lesson = std::move(target.lesson);
    start.tab.variant = target.variant;
    add_inside(options, installation, start);
  }
  if (!start.request && (!options.step.empty() || !options.program.empty() || options.profile ||
                         !options.nvcc_flags.empty() || !(options.inside + options.view + options.compare).empty())) {
    throw UserError(
        "--step, --inside, --view, --compare, --program, --profile and nvcc's flags need a lesson or a file to open.");
  }
  add_tab(options.tab, start);
  if (!start.request || !start.request->is_recording()) device.require_device();
  local::LiveBackend backend(installation, device);
  request.on_renderer = [&](const std::string& renderer) { backend.set_renderer(renderer); };
  if (ui::run_window(request, backend)) return success;
  throw UserError("the program could not be run. " + options.screenshot + " shows why, and so does `warpstep run`.");
}

}  // namespace warpstep::cli
