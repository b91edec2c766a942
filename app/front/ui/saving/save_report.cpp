#include "front/ui/saving/save_report.h"

#include <fmt/format.h>

#include "core/base/files.h"

namespace warpstep::ui {

std::filesystem::path destination_of(std::string name) {
  if (name.starts_with("~/") && !environment("HOME").empty()) name.replace(0, 1, environment("HOME"));
  std::error_code problem;
  const std::filesystem::path absolute = std::filesystem::absolute(name, problem);
  return problem ? std::filesystem::path(name) : absolute;
}

SaveReport SaveReport::of_existing(const std::filesystem::path& file) {
  return {Outcome::exists,
          fmt::format("**Not saved:** `{}` exists already. Change the name, or replace it.", file.string())};
}

SaveReport SaveReport::of_failure(const std::exception& error) {
  return {Outcome::failed, fmt::format("**Not saved:** {}.", error.what())};
}

void SaveReport::add_to(Menu& menu, const Theme& theme, const std::string& about) const {
  const Colour colour = outcome == Outcome::failed   ? theme.error
                        : outcome == Outcome::exists ? theme.warning
                        : outcome == Outcome::none   ? theme.muted
                                                     : theme.text;
  menu.add_text(outcome == Outcome::none ? about : text, {colour, 11.5F});
}

bool SaveReport::draw_late(const Painter& painter, Point corner, const RunView& scene) const {
  tooltip(painter, text, {corner.x - 340, corner.y});
  return scene.has_moved || ImGui::IsMouseClicked(ImGuiMouseButton_Left) || pressed(ImGuiKey_Escape);
}

}  // namespace warpstep::ui
