// Opens the window and runs it until it is closed.
#pragma once

#include "core/session/navigator.h"

namespace warpstep::ui {

struct WindowRequest {
  session::Start start;
  std::filesystem::path screenshot;  ///< When set: reach the step, save the picture, and return.
  int width = 0;                     ///< 0 to suit the screen.
  int height = 0;
  bool is_light = false;
  /// Given OpenGL's vendor and renderer, before any program is opened.
  std::function<void(const std::string&)> on_renderer = [](const std::string&) {};
};

/// False when a screenshot was asked for and the program could not be run. Throws UserError.
bool run_window(const WindowRequest& request, const session::Backend& backend);

/// An open window whose frames its caller makes, as a benchmark does. It does not wait for vertical sync.
struct FrameByFrame {
  session::Player& player;
  std::function<void()> settle;   ///< Draws until nothing is left to wait for.
  std::function<void()> lay_out;  ///< Takes in events and news, and makes a frame's shapes and pictures.
  std::function<void()> render;
  std::function<void()> swap;
};

void run_frames(const WindowRequest& request, const session::Backend& backend,
                const std::function<void(const FrameByFrame&)>& drive);

}  // namespace warpstep::ui
