// warpstep, with no command
#include "front/ui/shell/window.h"

#include <charconv>

#include "core/session/saved_run.h"
#include "front/cli/target.h"
#include "live/toolchain/compiler.h"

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
  } else {
    toolchain::check_request(target.build);
  }
}

void add_tab(const std::string& tab, ui::WindowRequest& request) {
  if (tab.empty()) return;
  if (!request.lesson) throw UserError("--tab needs a lesson to open.");
  request.tab = tab == "diff" ? ui::LessonTab::diff : ui::LessonTab::exercise;
  if (tab == "diff" ? request.lesson->variants.size() < 2 : !request.lesson->exercise)
    throw UserError("the lesson " + request.lesson->id + " has no " + tab + ".");
}

void add_inside(const WindowOptions& options, const toolchain::Installation& installation, ui::WindowRequest& request) {
  if (!options.inside.empty() && (!parse_number(options.inside, request.launch) || request.launch == 0))
    throw UserError("--inside takes a launch's number, counting from 1, not `" + options.inside + "`.");
  if (!options.view.empty()) {
    request.launch = std::max(request.launch, 1U);
    request.view = *ui::kernel_view_named(options.view);
  }
  if (options.compare.empty()) return;
  TargetOptions compared{.targets = {options.compare}};
  if (!recording::is_recording(options.compare)) {
    compared.nvcc_flags = options.nvcc_flags;
    compared.profile = options.profile;
  }
  const Target other = find_target(compared, installation);
  check_target(other);
  request.compared = {std::filesystem::path(options.compare).filename(),
                      {other.build, other.profile, options.arguments}};
}

}  // namespace

int window_command(const WindowOptions& options, const toolchain::Installation& installation) {
  const local::DeviceChoice device(options.device);
  ui::WindowRequest request{.lessons = course::load_lessons(installation.share("lessons")),
                            .screenshot = options.screenshot,
                            .is_light = options.theme == "light",
                            .is_presenting = options.present};
  if (!options.size.empty()) parse_size(options.size, request);
  if (options.step == "end") {
    request.step = SIZE_MAX;
  } else if (!options.step.empty() && !parse_number(options.step, request.step)) {
    throw UserError("--step takes a step's number, counting from 0, or `end`, not `" + options.step + "`.");
  }
  if (!options.screenshot.empty() && request.screenshot.extension() != ".png" &&
      request.screenshot.extension() != ".PNG") {
    throw UserError("--screenshot writes a PNG, so its name must end in .png, not `" + options.screenshot + "`.");
  }
  if (options.targets.size() == 1 && course::holds_lessons(options.targets[0])) {
    course::put_first(course::load_lessons(options.targets[0], &request.notices), request.lessons);
  } else if (!options.targets.empty()) {
    Target target = find_target(options, installation);
    check_target(target);
    request.opening = {target.build, target.profile, options.arguments};
    request.lesson = std::move(target.lesson);
    request.variant = target.variant;
    add_inside(options, installation, request);
  }
  if (!request.opening && (!options.step.empty() || !options.program.empty() || options.profile ||
                           !options.nvcc_flags.empty() || !(options.inside + options.view + options.compare).empty())) {
    throw UserError(
        "--step, --inside, --view, --compare, --program, --profile and nvcc's flags need a lesson or a file to open.");
  }
  add_tab(options.tab, request);
  if (!request.opening || !session::is_recording(request.opening->build)) device.require_device();
  if (ui::run_window(request, installation, device)) return success;
  throw UserError("the program could not be run. " + options.screenshot + " shows why, and so does `warpstep run`.");
}

}  // namespace warpstep::cli
