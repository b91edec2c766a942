#include "front/ui/shell/canvas.h"

#include <imgui_impl_opengl3.h>
#include <imgui_internal.h>

#include <algorithm>
#include <cmath>

#include "core/base/files.h"
#include "front/gl/opengl.h"

namespace warpstep::ui {
namespace {

/// The size at which the layout is roomy. A larger window scales up.
constexpr float design_width = 1440;
constexpr float design_height = 810;
/// Makes 13-unit text 20 pixels high at 1280x720.
constexpr float presenter_zoom = 1.7F;

/// Only scroll bars and one-line fields are drawn by Dear ImGui itself.
void apply_style(const Theme& theme, float scale) {
  ImGuiStyle& style = ImGui::GetStyle();
  style.FontScaleMain = scale;
  style.WindowPadding = style.ItemSpacing = {0, 0};
  style.WindowBorderSize = style.PopupBorderSize = 0;
  style.ScrollbarSize = std::round(9 * scale);
  style.ScrollbarRounding = style.FrameRounding = 6 * scale;
  style.FramePadding = {6 * scale, 3.5F * scale};
  for (const auto& [role, colour] :
       std::initializer_list<std::pair<ImGuiCol, Colour>>{{ImGuiCol_Text, theme.text},
                                                          {ImGuiCol_InputTextCursor, theme.text},
                                                          {ImGuiCol_FrameBg, theme.card},
                                                          {ImGuiCol_PopupBg, 0},
                                                          {ImGuiCol_ScrollbarBg, 0},
                                                          {ImGuiCol_ScrollbarGrab, faded(theme.muted, 0.6F)},
                                                          {ImGuiCol_ScrollbarGrabHovered, theme.muted},
                                                          {ImGuiCol_ScrollbarGrabActive, theme.accent}}) {
    style.Colors[role] = ImGui::ColorConvertU32ToFloat4(colour);
  }
}

}  // namespace

Canvas::Gui::Gui(const std::filesystem::path& fonts, Look& look) {
  const std::array<const char*, 3> files = {"Inter-Regular.ttf", "Inter-SemiBold.ttf", "SourceCodePro-Medium.ttf"};
  for (std::size_t i = 0; i < files.size(); ++i) font_data_[i] = read_file(fonts / files[i]);
  ImGui::CreateContext();
  ImGuiIO& io = ImGui::GetIO();
  io.IniFilename = nullptr;
  io.ConfigInputTextCursorBlink = false;
  ImFontConfig config;
  config.FontDataOwnedByAtlas = false;
  for (std::size_t i = 0; i < files.size(); ++i) {
    look.fonts[i] =
        io.Fonts->AddFontFromMemoryTTF(font_data_[i].data(), static_cast<int>(font_data_[i].size()), 15, &config);
  }
  ImGui_ImplOpenGL3_Init(gl::glsl_version);
}

Canvas::Gui::~Gui() {
  ImGui_ImplOpenGL3_Shutdown();
  ImGui::DestroyContext();
}

Canvas::Canvas(const Backend& backend, const session::Start& start, std::function<void()> on_change)
    : pool_(std::move(on_change)),
      navigator_(backend, pool_, start),
      gui_(start.share / "fonts", look_),
      shell_(navigator_, start.share / "shaders") {}

bool Canvas::update() {
  const int before = std::exchange(answered_, pool_.answered);
  return navigator_.update(std::chrono::steady_clock::now()) || before != answered_;
}

bool Canvas::has_input() {
  // A key that is held repeats by Dear ImGui's clock, and quick presses are taken one to a frame.
  constexpr std::array keys = {ImGuiKey_LeftArrow, ImGuiKey_RightArrow, ImGuiKey_UpArrow, ImGuiKey_DownArrow};
  return !ImGui::GetCurrentContext()->InputEventsQueue.empty() ||
         std::ranges::any_of(keys, [](ImGuiKey key) { return ImGui::IsKeyDown(key); });
}

void Canvas::lay_out(float density) {
  ImGui_ImplOpenGL3_NewFrame();
  const ImVec2 size = ImGui::GetIO().DisplaySize;
  const float fit = std::min(size.x / design_width, size.y / design_height) / density *
                    (navigator_.run.is_presenting ? presenter_zoom : 1);
  const float scale = density * zoom_ * std::max(1.0F, std::floor(8 * fit) / 8);
  apply_style(*look_.theme, scale);
  ImGui::NewFrame();
  zoom_ = pressed(actions.usual_size) ? 1 : std::clamp(zoom_ + 0.125F * way_of(actions.size), 0.75F, 2.0F);
  wants_quit_ |= pressed(actions.quit);
  log_.clear();
  ImGui::SetNextWindowPos({0, 0});
  ImGui::SetNextWindowSize(size);
  ImGui::Begin("Warpstep", nullptr,
               ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoNav |
                   ImGuiWindowFlags_NoScrollWithMouse);
  shell_.draw(Painter(look_, scale), {0, 0, size.x / scale, size.y / scale}, look_);
  ImGui::End();
  ImGui::Render();
}

void Canvas::render() { ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData()); }

std::string Canvas::title() const {
  return navigator_.title().empty() ? "Warpstep" : navigator_.title() + " - Warpstep";
}

}  // namespace warpstep::ui
