// Opens the window and runs it until it is closed.
#pragma once

#include "core/course/lesson.h"
#include "core/session/comparison.h"
#include "front/ui/kernel/kernel_view.h"

namespace warpstep::ui {

enum class LessonTab : std::uint8_t { program, diff, exercise };

struct WindowRequest {
  std::vector<course::Lesson> lessons;
  std::vector<std::string> notices;
  std::optional<session::RunRequest> opening;  ///< Without one, the window starts at the list of lessons.
  std::optional<course::Lesson> lesson;
  std::size_t variant = 0;
  std::size_t step = 0;
  std::uint32_t launch = 0;  ///< To open inside, or 0.
  KernelView view = KernelView::grid;
  std::optional<session::Comparison::Choice> compared;
  std::filesystem::path screenshot;  ///< When set: reach the step, save the picture, and return.
  int width = 0;                     ///< 0 to suit the screen.
  int height = 0;
  bool is_light = false;
  bool is_presenting = false;
  LessonTab tab = LessonTab::program;
};

/// False when a screenshot was asked for and the program could not be run. Throws UserError.
bool run_window(const WindowRequest& request, const toolchain::Installation& installation,
                const local::DeviceChoice& device);

/// An open window whose frames its caller makes, as a benchmark does. It does not wait for vertical sync.
struct FrameByFrame {
  session::Player& player;
  std::function<void()> settle;   ///< Draws until nothing is left to wait for.
  std::function<void()> lay_out;  ///< Takes in events and news, and makes a frame's shapes and pictures.
  std::function<void()> render;
  std::function<void()> swap;
};

void run_frames(const WindowRequest& request, const toolchain::Installation& installation,
                const local::DeviceChoice& device, const std::function<void(const FrameByFrame&)>& drive);

}  // namespace warpstep::ui
