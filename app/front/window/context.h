// A window with a current OpenGL context: 4.3, which has compute shaders, or else 3.3.
#pragma once

#include <filesystem>

struct GLFWwindow;

namespace warpstep::ui {

/// There may be one at a time. The window starts hidden.
class Context {
 public:
  /// Throws UserError when there is no display or no such OpenGL.
  Context(int width, int height);
  ~Context();
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  GLFWwindow* window() const { return window_; }

 private:
  GLFWwindow* window_ = nullptr;
};

/// Reads the bound framebuffer. Throws UserError.
void save_screenshot(const std::filesystem::path& file, int width, int height);

}  // namespace warpstep::ui
