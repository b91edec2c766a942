#include "front/window/window.h"

#include <glad/glad.h>

#include <GLFW/glfw3.h>
#include <imgui_impl_glfw.h>

#include <algorithm>
#include <cstdio>

#include "core/base/files.h"
#include "front/ui/shell/canvas.h"
#include "front/window/context.h"
#include "front/window/quit_signals.h"
#include "front/window/stall_watch.h"

namespace warpstep::ui {
namespace {

constexpr std::chrono::seconds longest_frame(3);

void report_stall() {
  std::fputs(
      "warpstep: the window has stopped drawing. A kernel that faults or never ends can do that to the GPU that draws\n"
      "it, and Warpstep cannot foresee it in a launch that is too large to replay. If the window does not recover:\n"
      "  1. Press Ctrl C here.\n"
      "  2. Find the mistake with `warpstep --device sim FILE.cu`, on a smaller input if that is slow.\n"
      "  3. If new windows stay blank too, set __GLX_VENDOR_LIBRARY_NAME=mesa, or restart the machine.\n",
      stderr);
}

/// Tells the request what draws. True when that is an NVIDIA GPU, which a kernel can stall.
bool announce_renderer(const WindowRequest& request) {
  const std::string renderer = gl::vendor() + " " + gl::renderer();
  request.on_renderer(renderer);
  return renderer.find("NVIDIA") != std::string::npos;
}

/// GLFW names keys by their places on a US keyboard. Dear ImGui renames those whose signs that has unshifted, but the
/// `+` of a German one would stay a `]`.
void pass_key(GLFWwindow* window, int key, int scancode, int action, int modifiers) {
  const bool is_digit = key >= GLFW_KEY_0 && key <= GLFW_KEY_9;
  const char* sign = key == GLFW_KEY_UNKNOWN || is_digit ? nullptr : glfwGetKeyName(key, scancode);
  const bool is_plus = sign != nullptr && std::string_view(sign) == "+";
  ImGui_ImplGlfw_KeyCallback(window, is_plus ? GLFW_KEY_KP_ADD : key, scancode, action, modifiers);
}

/// Hands GLFW's events to Dear ImGui while it lives.
class Events {
 public:
  explicit Events(GLFWwindow* window) {
    ImGui_ImplGlfw_InitForOpenGL(window, true);
    glfwSetKeyCallback(window, pass_key);
  }
  ~Events() { ImGui_ImplGlfw_Shutdown(); }
  Events(const Events&) = delete;
  Events& operator=(const Events&) = delete;
};

class Window {
 public:
  Window(const WindowRequest& request, const Backend& backend)
      : request_(request),
        context_(request.width > 0 ? request.width : 1280, request.height > 0 ? request.height : 720),
        canvas_(backend, request.start, glfwPostEmptyEvent) {
    canvas_.set_light(request.is_light);
    if (!log_file_.empty()) canvas_.keep_log();
    glfwSetWindowUserPointer(context_.window(), &navigator_);
    glfwSetDropCallback(context_.window(), [](GLFWwindow* window, int count, const char** paths) {
      if (count > 0) static_cast<Navigator*>(glfwGetWindowUserPointer(window))->open_paths({paths, paths + count});
    });
  }

  bool take_screenshot() {
    const ImVec2 size = settle();
    if (request_.start.launch != 0 && !navigator_.in_run.is_inside() && player_.state().phase != Phase::failed)
      throw UserError("--inside " + std::to_string(request_.start.launch) +
                      ": the program does not make that many launches.");
    // A hidden window has no pixels of its own.
    gl::Texture picture;
    picture.resize(static_cast<int>(size.x), static_cast<int>(size.y), GL_RGBA8);
    const gl::DrawInto target(picture);
    watch_for_stall(Canvas::render);
    save_screenshot(request_.screenshot, picture.width(), picture.height());
    return player_.state().phase != Phase::failed;
  }

  void run() {
    GLFWwindow* window = context_.window();
    if (request_.width == 0) suit_screen();
    glfwSetWindowSizeLimits(window, least_width, least_height, GLFW_DONT_CARE, GLFW_DONT_CARE);
    glfwShowWindow(window);
    glfwSwapInterval(1);
    const QuitSignals signals([window](int /*signal*/) {
      glfwSetWindowShouldClose(window, GLFW_TRUE);
      glfwPostEmptyEvent();
    });
    for (int frames_due = settling_frames; glfwWindowShouldClose(window) == GLFW_FALSE && !canvas_.wants_quit();
         --frames_due) {
      if (frames_due > 0) {
        glfwPollEvents();
      } else if (canvas_.is_moving()) {
        glfwWaitEventsTimeout(0.1);
        frames_due = 1;
      } else {
        glfwWaitEvents();
        frames_due = 1;
      }
      if (canvas_.update() || Canvas::has_input()) frames_due = settling_frames + 1;
      watch_for_stall([&] {
        draw_frame();
        Canvas::render();
      });
      // Under Wayland, a swap rightly waits for as long as the window is hidden.
      if (glfwGetPlatform() == GLFW_PLATFORM_WAYLAND) {
        glfwSwapBuffers(window);
      } else {
        watch_for_stall([&] { glfwSwapBuffers(window); });
      }
      write_log();
      if (request_.width == 0) fill_screen(navigator_.run.is_presenting);
    }
  }

  void run_frames(const std::function<void(const FrameByFrame&)>& drive) {
    glfwShowWindow(context_.window());
    glfwSwapInterval(0);
    drive({.player = player_,
           .settle = [this] { settle(); },
           .lay_out =
               [this] {
                 glfwPollEvents();
                 canvas_.update();
                 draw_frame();
               },
           .render = Canvas::render,
           .swap = [this] { glfwSwapBuffers(context_.window()); }});
  }

 private:
  void watch_for_stall(const std::function<void()>& draw) {
    if (!can_stall_) return draw();
    stall_watch_.watch([&] {
      draw();
      glFinish();
    });
  }

  /// Makes frames until there is nothing to wait for. Returns the last one's size in pixels.
  ImVec2 settle() {
    for (canvas_.update(); player_.is_busy() || player_.backend().gpu() == nullptr; canvas_.update())
      glfwWaitEventsTimeout(0.05);
    ImVec2 size;
    // Drawing asks the questions that the views need answered.
    for (int settled = 0; settled < settling_frames;) {
      const bool has_news = canvas_.update();
      watch_for_stall([&] { size = draw_frame(); });
      const bool is_busy = navigator_.is_busy();
      settled = is_busy || has_news || canvas_.has_new_answer() ? 0 : settled + 1;
      if (is_busy) glfwWaitEventsTimeout(0.05);
    }
    return size;
  }

  void suit_screen() const {
    GLFWmonitor* monitor = glfwGetPrimaryMonitor();
    int width = 0;
    int height = 0;
    if (monitor != nullptr) glfwGetMonitorWorkarea(monitor, nullptr, nullptr, &width, &height);
    if (width > 0 && height > 0)
      glfwSetWindowSize(context_.window(), std::max(std::min(width, 1280), width * 9 / 10),
                        std::max(std::min(height, 720), height * 9 / 10));
  }

  /// On the monitor that the window is on, which for a teacher is the projector.
  void fill_screen(bool is_wanted) {
    GLFWwindow* window = context_.window();
    auto& [x, y, width, height] = windowed_;
    if (is_wanted == (glfwGetWindowMonitor(window) != nullptr)) return;
    if (!is_wanted) return glfwSetWindowMonitor(window, nullptr, x, y, width, height, GLFW_DONT_CARE);
    glfwGetWindowPos(window, &x, &y);
    glfwGetWindowSize(window, &width, &height);
    int count = 0;
    GLFWmonitor** monitors = glfwGetMonitors(&count);
    for (int i = count; i-- > 0;) {
      int left = 0;
      int top = 0;
      glfwGetMonitorPos(monitors[i], &left, &top);
      const GLFWvidmode* mode = glfwGetVideoMode(monitors[i]);
      if (mode == nullptr) continue;
      const int across = x + width / 2 - left;
      const int down = y + height / 2 - top;
      if (i > 0 && (across < 0 || across >= mode->width || down < 0 || down >= mode->height)) continue;
      glfwSetWindowAttrib(window, GLFW_AUTO_ICONIFY, GLFW_FALSE);
      return glfwSetWindowMonitor(window, monitors[i], 0, 0, mode->width, mode->height, mode->refreshRate);
    }
  }

  /// Makes the frame's draw data, and returns its size in pixels.
  ImVec2 draw_frame() {
    ImGui_ImplGlfw_NewFrame();
    canvas_.lay_out();
    const std::string title = canvas_.title();
    if (title != glfwGetWindowTitle(context_.window())) glfwSetWindowTitle(context_.window(), title.c_str());
    const ImGuiIO& io = ImGui::GetIO();
    return {io.DisplaySize.x * io.DisplayFramebufferScale.x, io.DisplaySize.y * io.DisplayFramebufferScale.y};
  }

  void write_log() const {
    if (log_file_.empty()) return;
    glFinish();
    write_file(log_file_ + ".new", canvas_.log());
    std::filesystem::rename(log_file_ + ".new", log_file_);
  }

  const WindowRequest& request_;
  Context context_;
  bool can_stall_ = announce_renderer(request_);
  StallWatch stall_watch_{longest_frame, report_stall};
  Canvas canvas_;
  Navigator& navigator_ = canvas_.navigator();
  Player& player_ = navigator_.player;
  Events events_{context_.window()};
  std::array<int, 4> windowed_{};  ///< Its place and size, while it fills the screen.
  std::string log_file_ = environment("WARPSTEP_DRAW_LOG");
};

}  // namespace

bool run_window(const WindowRequest& request, const Backend& backend) {
  Window window(request, backend);
  if (!request.screenshot.empty()) return window.take_screenshot();
  window.run();
  return true;
}

void run_frames(const WindowRequest& request, const Backend& backend,
                const std::function<void(const FrameByFrame&)>& drive) {
  Window(request, backend).run_frames(drive);
}

}  // namespace warpstep::ui
