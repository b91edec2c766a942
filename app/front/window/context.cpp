#include "front/window/context.h"

#include <glad/glad.h>

#include <GLFW/glfw3.h>
#include <dlfcn.h>
#include <png.h>

#include "core/base/bytes.h"
#include "core/base/files.h"

namespace warpstep::ui {
namespace {

std::string last_error() {
  const char* text = nullptr;
  glfwGetError(&text);
  return text == nullptr ? "no reason given" : text;
}

bool start_on(const char* variable, int platform) {
  glfwInitHint(GLFW_PLATFORM, platform);
  return !environment(variable).empty() && glfwInit() == GLFW_TRUE;
}

/// Xlib's own handler ends the process, as when the window that a file was dragged from has closed before our answer.
void survive_x_errors() {
  using Handler = int (*)(void*, void*);
  const auto set_handler = reinterpret_cast<Handler (*)(Handler)>(dlsym(RTLD_DEFAULT, "XSetErrorHandler"));
  if (set_handler != nullptr) set_handler([](void*, void*) { return 0; });
}

}  // namespace

Context::Context(int width, int height) {
  const bool has_display = !environment("DISPLAY").empty() || !environment("WAYLAND_DISPLAY").empty();
  // Under Wayland the X server is preferred where there is one, since it gives the window a frame on every desktop.
  if (!start_on("DISPLAY", GLFW_PLATFORM_X11) && !start_on("WAYLAND_DISPLAY", GLFW_PLATFORM_WAYLAND)) {
    throw UserError("there is no display to open a window on (" + (has_display ? last_error() : "DISPLAY is not set") +
                    "). Start Warpstep from a desktop or over `ssh -X`, or use `warpstep run`, which needs no window.");
  }
  survive_x_errors();
  glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
  glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
  glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
  glfwWindowHintString(GLFW_X11_CLASS_NAME, "warpstep");
  glfwWindowHintString(GLFW_WAYLAND_APP_ID, "warpstep");
  for (const int major : {4, 3}) {
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, major);
    if (window_ == nullptr) window_ = glfwCreateWindow(width, height, "Warpstep", nullptr, nullptr);
  }
  if (window_ != nullptr) glfwMakeContextCurrent(window_);
  if (window_ == nullptr || gladLoadGLLoader(reinterpret_cast<GLADloadproc>(glfwGetProcAddress)) == 0) {
    const std::string reason = last_error();
    glfwTerminate();
    throw UserError(
        "this display has no OpenGL 3.3 (" + reason +
        "). Install your graphics driver or Mesa (libgl1-mesa-dri and libglx-mesa0 on Debian and Ubuntu), or "
        "use `warpstep run`, which needs no window.");
  }
}

Context::~Context() { glfwTerminate(); }

void save_screenshot(const std::filesystem::path& file, int width, int height) {
  png_image image{.version = PNG_IMAGE_VERSION,
                  .width = static_cast<png_uint_32>(width),
                  .height = static_cast<png_uint_32>(height),
                  .format = PNG_FORMAT_RGB};
  Bytes pixels(std::size_t{3} * width * height);
  glPixelStorei(GL_PACK_ALIGNMENT, 1);
  glReadPixels(0, 0, width, height, GL_RGB, GL_UNSIGNED_BYTE, pixels.data());
  // OpenGL's rows run upwards, which a negative stride says.
  if (png_image_write_to_file(&image, file.c_str(), 0, pixels.data(), -3 * width, nullptr) == 0) {
    throw UserError("cannot write " + file.string() + ": " + image.message);
  }
}

}  // namespace warpstep::ui
