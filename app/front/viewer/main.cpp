// warpstep_viewer [FILE.warpstep [PICTURE.png]]: the window with no compiler, debugger or CUDA behind it. With a
// picture's name, it saves the last step there and ends.
#include <iostream>

#include "core/session/recording_backend.h"
#include "front/window/window.h"

int main(int count, char** arguments) try {
  warpstep::ui::WindowRequest request{.screenshot = count > 2 ? arguments[2] : ""};
  request.start.share = std::filesystem::canonical("/proc/self/exe").parent_path().parent_path() / "share/warpstep";
  if (count > 1) request.start.request = {{{arguments[1]}}};
  if (count > 2) request.start.step = SIZE_MAX;
  return warpstep::ui::run_window(request, warpstep::session::RecordingBackend()) ? 0 : 2;
} catch (const std::exception& error) {
  std::cerr << "error: " << error.what() << '\n';
  return 2;
}
