// The row along the top: what is open, its programs, and the device.
#include <fmt/format.h>

#include <algorithm>

#include "front/ui/shell/shell.h"

namespace warpstep::ui {

void Shell::draw_device(const Painter& painter, Rect& area, bool is_roomy) {
  const Theme& theme = painter.theme;
  const Player& player = navigator_.player;
  const bool is_home = navigator_.screen() == Screen::home;
  const GpuProbe* probe = player.backend().gpu();
  const std::string why_simulated = is_home ? "" : player.state().trace.why_simulated;
  std::string label = "Looking for a GPU…";
  std::string hint;
  Colour colour = theme.warning;
  if (is_home ? !player.backend().runs_programs() : player.is_recording()) {
    const std::optional<DeviceInfo> device = is_home ? std::nullopt : player.state().trace.device;
    label = (is_home ? "Recordings" : "Recording") +
            (device && device->kind == DeviceKind::gpu ? " · " + device->name.substr(0, 32) : "");
    hint =
        "A run that was saved. None of its code runs on this machine, and its kernels are replayed on the simulator.";
    colour = theme.accent;
  } else if (!is_home && player.request().profile == Profile::windows) {
    label = "Simulator · Windows model";
    hint =
        "The simulator, with `concurrentManagedAccess` = 0. This is modelled from NVIDIA's documentation, not recorded "
        "on Windows. Pictures are made by upload.";
  } else if (probe != nullptr && (!probe->available || !why_simulated.empty())) {
    label = probe->name.empty() ? "Simulator · upload" : "Simulator · GPU not used";
    hint = fmt::format("Kernels run on Warpstep's simulator, because {}.\n\nBuffers reach their pictures by upload.",
                       why_simulated.empty() ? probe->problem : why_simulated);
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
  const std::vector<LessonTab> all = navigator_.tabs();
  float needed = 0;
  for (const LessonTab& tab : all) needed += button_width(painter, tab.label) + 4;
  const Style style{painter.theme.text, 15, Face::bold};
  if (area.width - needed > 110) {
    area.cut_left(painter.text({area.x, area.centre().y}, navigator_.title(), style, area.width - needed - 14), 14);
  }
  const float squeeze = std::min(1.0F, area.width / std::max(needed, 1.0F));
  program_.stops().tabs = {area.x, area.y, needed * squeeze, area.height};
  for (std::size_t i = 0; i < all.size(); ++i) {
    const LessonTab& tab = all[i];
    const Rect place = area.cut_left(button_width(painter, tab.label) * squeeze, 4 * squeeze).inset(0, 2);
    Action action = tab.kind == LessonTab::Kind::diff ? actions.diff_tab : actions.exercise;
    Button look{.label = tab.label, .is_on = i == navigator_.current_tab()};
    bool has_key = pressed(action);
    if (tab.kind == LessonTab::Kind::program) {
      look.hint = "`" + navigator_.program.lesson()->variants[i].source.filename().string() + "`";
      action = {.keys = {actions.program_tab.keys[0] + static_cast<int>(i)}};
      has_key = pressed(actions.program_tab, i);
    }
    if (std::cmp_less(tab.variant, actions.program_tab.count)) look = look_of(action, look);
    const bool is_clicked = button(painter, place, look, i);
    if (has_key && tab.kind == LessonTab::Kind::exercise && look.is_on && !navigator_.player.is_recording()) {
      navigator_.exercise.check();
    } else if (is_clicked || has_key) {
      navigator_.open_tab(tab);
    }
  }
  if (const int way = way_of(actions.next_tab)) way > 0 ? navigator_.next_tab() : navigator_.previous_tab();
}

void Shell::draw_save_buttons(const Painter& painter, Rect& area, bool is_shown) {
  const auto add = [&](bool shows, float width, const Action& action, const Button& look) {
    return shows ? button(painter, area.cut_right(width, 4).inset(0, 2), action, look) : pressed(action);
  };
  if (const session::WebPage* page = navigator_.player.backend().page()) {
    // Only a site has an address that others can open.
    if (!navigator_.program.lesson()) return;
    const session::Link link = link_to(navigator_);
    if (add(is_shown, 78, actions.copy_link, {link == copied_ ? "Copied" : ""})) page->copy_link(copied_ = link);
    return;
  }
  const bool can_record = navigator_.recorder.can_record();
  if (add(is_shown, 54, actions.share, {.is_enabled = can_record})) program_.open_record_dialog(recording::Form::page);
  const Button record{.hint = "Save this run in one file, which opens with no GPU and no nvcc",
                      .is_enabled = can_record};
  if (add(is_shown && !navigator_.player.is_recording(), 62, actions.record, record))
    program_.open_record_dialog(recording::Form::plain);
}

void Shell::draw_toolbar(const Painter& painter, Rect area, Look& look) {
  const Screen screen = navigator_.screen();
  bool& is_presenting = navigator_.run.is_presenting;
  // The tabs matter most, so a narrow window leaves some buttons to their keys.
  const bool is_roomy = area.width > 1050;
  const auto add = [&](bool shows, float width, const Action& action, const Button& shown) {
    return shows ? button(painter, area.cut_right(width, 4).inset(0, 2), action, shown) : pressed(action);
  };
  if (add(!is_presenting, 30, actions.help, {.is_on = screen == Screen::help})) navigator_.toggle(Screen::help);
  const bool is_dark = look.theme == &dark_theme();
  if (add(true, 48, actions.theme, {is_dark ? "Light" : "Dark"})) look.theme = is_dark ? &light_theme() : &dark_theme();
  if (add(is_roomy || is_presenting, is_presenting ? 48 : 64, actions.present, {is_presenting ? "Leave" : ""}))
    is_presenting = !is_presenting;
  area.cut_right(4);
  if (!is_presenting) draw_device(painter, area, is_roomy);

  if (screen == Screen::home && !navigator_.player.is_open()) {
    painter.text({area.x + 8, area.centre().y}, "Warpstep", {painter.theme.accent, 17, Face::bold});
    return;
  }
  const Rect first = area.cut_left(74, 12).inset(0, 2);
  if (navigator_.lessons().empty() && screen == Screen::program) {
    if (button(painter, first, look_of(actions.open, {"Open"}))) choose_file();
  } else if (button(painter, first, actions.lessons, {screen == Screen::home ? "Back" : ""})) {
    navigator_.toggle(Screen::home);
  }
  if (screen == Screen::program) {
    draw_save_buttons(painter, area, is_roomy && !is_presenting);
    program_.draw_kernel_button(painter, area);
  }
  if (screen == Screen::program || screen == Screen::diff) draw_tabs(painter, area);
}

}  // namespace warpstep::ui
