// The row along the top: what is open, its programs, and the device.
#include <fmt/format.h>

#include <algorithm>

#include "front/ui/shell/shell.h"

namespace warpstep::ui {

void Shell::draw_device(const Painter& painter, Rect& area, bool is_roomy) {
  const Theme& theme = painter.theme;
  const gpu::GpuProbe* probe = player_.device().probe();
  std::string label = "Looking for a GPU…";
  std::string hint;
  Colour colour = theme.warning;
  if (screen_ != Screen::home && player_.is_recording()) {
    const std::optional<DeviceInfo>& device = player_.state().trace.device;
    label = "Recording" + (device && device->kind == DeviceKind::gpu ? " · " + device->name.substr(0, 32) : "");
    hint =
        "A run that was saved. None of its code runs on this machine, and its kernels are replayed on the simulator.";
    colour = theme.accent;
  } else if (screen_ != Screen::home && player_.request().profile == Profile::windows) {
    label = "Simulator · Windows model";
    hint =
        "The simulator, with `concurrentManagedAccess` = 0. This is modelled from NVIDIA's documentation, not recorded "
        "on Windows. Pictures are made by upload.";
  } else if (probe != nullptr && !probe->available) {
    label = "Simulator · upload";
    hint = fmt::format("Kernels run on Warpstep's simulator, because {}.\n\nBuffers reach their pictures by upload.",
                       probe->problem);
  } else if (probe != nullptr) {
    const bool is_interop = program_.uses_interop();
    label = fmt::format("{} · {}", probe->name.starts_with("NVIDIA ") ? probe->name.substr(7) : probe->name,
                        is_interop ? "interop" : "upload");
    hint = is_interop ? "Kernels run on this GPU. Its buffers reach their pictures by CUDA-OpenGL interop, without "
                        "passing through the host."
                      : "Kernels run on this GPU. Its buffers are copied through the host, because this window is not "
                        "drawn by it or cannot share its memory.";
    colour = theme.device;
  }
  if (!is_roomy) label = label.substr(0, label.find(' '));
  const Style style{colour, 12.5F, Face::bold};
  const Rect badge = area.cut_right(painter.width(label, style) + 36, 10).inset(0, 3);
  painter.fill(badge, faded(colour, 0.15F), 13);
  painter.dot({badge.x + 14, badge.centre().y}, 4, colour);
  painter.text({badge.x + 24, badge.centre().y}, label, style);
  if (!hint.empty() && painter.hovers(badge)) tooltip(painter, hint);
}

void Shell::draw_tabs(const Painter& painter, Rect area) {
  const std::vector<Tab> all = tabs();
  float needed = 0;
  for (const Tab& tab : all) needed += button_width(painter, tab.label) + 4;
  const Style style{painter.theme.text, 15, Face::bold};
  if (area.width - needed > 110) {
    area.cut_left(painter.text({area.x, area.centre().y}, painter.fit(title(), style, area.width - needed - 14), style),
                  14);
  }
  const float squeeze = std::min(1.0F, area.width / std::max(needed, 1.0F));
  program_.stops().tabs = {area.x, area.y, needed * squeeze, area.height};
  for (std::size_t i = 0; i < all.size(); ++i) {
    const Tab& tab = all[i];
    const bool is_program = tab.kind == Tab::Kind::program;
    const Rect place = area.cut_left(button_width(painter, tab.label) * squeeze, 4 * squeeze).inset(0, 2);
    const std::string hint = is_program ? fmt::format("`{}`{}", desk_.lesson()->variants[i].source.filename().string(),
                                                      i < 9 ? fmt::format(" (**{}**)", i + 1) : "")
                             : tab.kind == Tab::Kind::diff ? "The programs side by side (**0**)"
                                                           : "Your turn (**Ctrl T**)";
    const bool has_key = is_program ? i < 9 && pressed(static_cast<ImGuiKeyChord>(ImGuiKey_1 + i))
                                    : pressed(tab.kind == Tab::Kind::diff ? ImGuiKey_0 : ImGuiMod_Ctrl | ImGuiKey_T);
    ImGui::PushID(static_cast<int>(i));
    const bool is_clicked = button(painter, place, {tab.label, hint, Icon::none, i == current_tab(all)});
    ImGui::PopID();
    if (has_key && tab.kind == Tab::Kind::exercise && i == current_tab(all)) {
      program_.exercise().check(desk_);
    } else if (is_clicked || has_key) {
      open_tab(tab);
    }
  }
  if (pressed(ImGuiMod_Ctrl | ImGuiKey_PageDown)) go_on();
  if (pressed(ImGuiMod_Ctrl | ImGuiKey_PageUp)) go_back();
}

void Shell::follow_keys(bool may_leave) {
  if (may_leave && pressed(ImGuiKey_Escape)) screen_ == Screen::program ? void(is_presenting_ = false) : leave_screen();
  // The home screen and the reference have these keys as their own.
  if (screen_ == Screen::home || screen_ == Screen::reference) return;
  if (pressed(ImGuiKey_F2)) show(Screen::reference);
  if (pressed(ImGuiMod_Ctrl | ImGuiKey_O)) open_dialog_.open();
  if (pressed(ImGuiMod_Ctrl | ImGuiKey_N)) later_ = [this] { open_scratch(); };
}

void Shell::draw_toolbar(const Painter& painter, Rect area, Look& look) {
  const auto toggle = [&](Screen screen) { screen_ == screen ? leave_screen() : show(screen); };
  // The tabs matter most, so a narrow window leaves some buttons to their keys.
  const bool is_roomy = area.width > 1050;
  const auto add = [&](float width, const Button& shown) {
    return button(painter, area.cut_right(width, 4).inset(0, 2), shown);
  };
  if ((!is_presenting_ && add(30, {"?", "Keys and help (**F1**)", Icon::none, screen_ == Screen::help})) ||
      pressed(ImGuiKey_F1))
    toggle(Screen::help);
  const bool is_dark = look.theme == &dark_theme();
  if (add(48, {is_dark ? "Light" : "Dark", "Switch the colours (**T**)"}) || pressed(ImGuiKey_T))
    look.theme = is_dark ? &light_theme() : &dark_theme();
  if (((is_roomy || is_presenting_) &&
       add(is_presenting_ ? 48 : 64,
           {is_presenting_ ? "Leave" : "Present", "Large type and one panel, for a projector (**F5**)"})) ||
      pressed(ImGuiKey_F5) || pressed(ImGuiMod_Shift | ImGuiKey_F5))
    is_presenting_ = !is_presenting_;
  area.cut_right(4);
  if (!is_presenting_) draw_device(painter, area, is_roomy);

  if (screen_ == Screen::home && !player_.is_open()) {
    painter.text({area.x + 8, area.centre().y}, "Warpstep", {painter.theme.accent, 17, Face::bold});
    return;
  }
  const std::string label = screen_ == Screen::home ? "Back" : "Lessons";
  if (button(painter, area.cut_left(74, 12).inset(0, 2), {label, "To the list of lessons, and back (**L**)"}) ||
      pressed(ImGuiKey_L))
    toggle(Screen::home);
  if (screen_ == Screen::program && is_roomy && !is_presenting_) program_.draw_record_button(painter, area);
  if (screen_ == Screen::program) program_.draw_kernel_button(painter, area);
  if (screen_ == Screen::program || screen_ == Screen::diff) draw_tabs(painter, area);
}

}  // namespace warpstep::ui
