// The window in a web page. page/start.js calls these entry points.
#include <emscripten.h>
#include <emscripten/html5_webgl.h>
#include <fmt/format.h>

#include "front/gl/await_gpu.h"
#include "front/ui/shell/canvas.h"
#include "front/web/imports.h"
#include "front/web/link_text.h"
#include "front/web/page_backend.h"
#include "front/web/threads.h"

namespace warpstep::web {
namespace {

namespace fs = std::filesystem;

const char* css_name(ImGuiMouseCursor cursor) {
  switch (cursor) {
    case ImGuiMouseCursor_TextInput: return "text";
    case ImGuiMouseCursor_ResizeNS: return "ns-resize";
    case ImGuiMouseCursor_ResizeEW: return "ew-resize";
    case ImGuiMouseCursor_ResizeAll: return "move";
    case ImGuiMouseCursor_Hand: return "pointer";
    default: return "default";
  }
}

/// A site has lessons, and keeps progress in the working folder, which page/files.js looks after.
session::Start start_of_page() {
  session::Start start{.share = "/share"};
  if (!fs::exists(start.share / "lessons")) return start;
  start.lessons = course::load_lessons(start.share / "lessons");
  start.user_data = fs::current_path();
  return start;
}

class Viewer {
 public:
  Viewer() {
    canvas.keep_log();
    // The page's script already takes Command for Ctrl.
    ImGui::GetIO().ConfigMacOSXBehaviors = false;
  }

  /// Returns the milliseconds until the next frame is due, or -1 if none is.
  int draw(ImVec2 size, float pixel_ratio) {
    if (canvas.update() || ui::Canvas::has_input() || ImGui::GetIO().DisplaySize.x != size.x ||
        ImGui::GetIO().DisplaySize.y != size.y)
      frames_due_ = ui::settling_frames + 1;
    const double now = emscripten_get_now();
    ImGui::GetIO().DeltaTime = static_cast<float>(std::max(now - std::exchange(drawn_at_, now), 0.1) / 1000);
    ImGui::GetIO().DisplaySize = size;
    // In a small frame everything shrinks, since nothing can make the frame larger.
    canvas.lay_out(std::min({pixel_ratio, size.x / ui::least_width, size.y / ui::least_height}));
    ui::Canvas::render();
    ask_page("showCursor", css_name(ImGui::GetMouseCursor()));
    ask_page("showTitle", canvas.title().c_str());
    if (const bool now_presents = navigator.run.is_presenting; std::exchange(presents_, now_presents) != now_presents)
      ask_page(now_presents ? "fillScreen" : "leaveScreen");
    if (!is_moving_on()) ask_page("showLink", to_text(link_to(navigator)).c_str());
    frames_due_ = std::max(frames_due_ - 1, 0);
    return frames_due_ > 0 ? 0 : canvas.is_moving() ? 100 : -1;
  }

  bool is_busy() const { return frames_due_ > 0 || navigator.is_busy() || canvas.has_new_answer(); }

  PageBackend backend;
  ui::Canvas canvas{backend, start_of_page(), [] { ask_page("noteNews"); }};
  session::Navigator& navigator = canvas.navigator();

 private:
  bool is_moving_on() const { return navigator.player.is_busy() || navigator.in_run.is_busy(); }

  int frames_due_ = 0;
  bool presents_ = false;
  double drawn_at_ = 0;
};

/// It lasts as long as the page.
Viewer* viewer = nullptr;

/// An exception would reach the page's script without its text.
int reporting(const std::function<int()>& work) try { return work(); } catch (const std::exception& error) {
  ask_page("fail", error.what());
  return -1;
}

}  // namespace

extern "C" {

EMSCRIPTEN_KEEPALIVE void start_viewer() {
  reporting([] {
    EmscriptenWebGLContextAttributes attributes;
    emscripten_webgl_init_context_attributes(&attributes);
    attributes.majorVersion = 2;
    emscripten_webgl_make_context_current(emscripten_webgl_create_context("canvas", &attributes));
    viewer = new Viewer();
    return 0;
  });
}

EMSCRIPTEN_KEEPALIVE int draw_frame(float width, float height, float pixel_ratio) {
  return reporting([&] { return viewer->draw({width, height}, pixel_ratio); });
}

EMSCRIPTEN_KEEPALIVE double run_tasks() { return run_threads(); }

EMSCRIPTEN_KEEPALIVE void open_file(const char* name) {
  if (recording::is_recording(name)) return viewer->navigator.open_paths({name});
  viewer->navigator.notices.push_back(
      fmt::format("`{}` is not a recording, and a browser cannot run a program. `warpstep run FILE.cu --record "
                  "FILE.warpstep` makes a recording.",
                  name));
}

EMSCRIPTEN_KEEPALIVE void open_link(const char* text) { follow_link(to_link(text), viewer->navigator); }
EMSCRIPTEN_KEEPALIVE void show_notice(const char* text) { viewer->navigator.notices.emplace_back(text); }
EMSCRIPTEN_KEEPALIVE void set_light(bool is_light) { viewer->canvas.set_light(is_light); }
EMSCRIPTEN_KEEPALIVE void refresh_progress() { viewer->navigator.program.progress.refresh(); }
EMSCRIPTEN_KEEPALIVE bool is_busy() { return viewer->is_busy(); }
EMSCRIPTEN_KEEPALIVE const char* drawn_text() { return viewer->canvas.log().c_str(); }
}

}  // namespace warpstep::web

void warpstep::gl::await_gpu() {
  if (can_pause_threads()) pause_for_gpu();
}
