#include "front/ui/home/folders_dialog.h"

#include "front/ui/kit/overlay.h"

namespace warpstep::ui {
namespace {

constexpr float row_height = 50;

std::vector<course::RecentFolder> folders_in(const course::ProgressData& data) {
  std::vector<course::RecentFolder> folders = data.recent;
  for (const std::filesystem::path& folder : data.trusted) {
    if (std::ranges::count(folders, folder, &course::RecentFolder::folder) == 0)
      folders.push_back({folder, folder.filename()});
  }
  return folders;
}

void draw_names(const Painter& painter, Rect row, const course::RecentFolder& entry, bool is_trusted) {
  const Theme& theme = painter.theme;
  const Style title{theme.text, 14, Face::bold};
  const Style path{theme.muted, 12, Face::code};
  const float width = painter.text({row.x, row.y + 15}, painter.fit(entry.title, title, row.width - 70), title);
  if (is_trusted) chip(painter, {row.x + width + 8, row.y + 15}, "trusted", theme.good);
  painter.text({row.x, row.y + 33}, painter.fit(entry.folder.native(), path, row.width), path);
  if (painter.hovers(row) && painter.width(entry.folder.native(), path) > row.width) tooltip(painter, entry.folder);
}

}  // namespace

std::optional<std::filesystem::path> FoldersDialog::draw(const Painter& painter, Rect area,
                                                         course::Progress& progress) {
  if (!is_open_) return std::nullopt;
  const Theme& theme = painter.theme;
  const course::ProgressData data = progress.data();
  const std::vector<course::RecentFolder> folders = folders_in(data);
  const Overlay overlay(painter, "folders");
  overlay.dim();
  const float list_height = std::max(2.0F, static_cast<float>(folders.size())) * row_height;
  Rect card = overlay.card(area, std::min(640.0F, area.width - 60), std::min(list_height + 82, area.height - 50));
  painter.text({card.x, card.cut_top(24, 12).centre().y}, "Lesson folders", {theme.text, 18, Face::bold});
  Rect foot = card.cut_bottom(30, 12);
  const bool closes = button(painter, foot.cut_right(84), look_of(actions.close)) || overlay.struck(ImGuiKey_Escape);

  std::optional<std::filesystem::path> picked;
  if (folders.empty()) {
    placeholder(painter, card,
                "A lesson from your teacher is a folder. Drop it on this window, or start with `warpstep FOLDER`, and "
                "it will be listed here.");
  } else {
    painter.text({foot.x, foot.centre().y},
                 "Enter opens one. Delete forgets it, and your trust in it; no file is removed.", {theme.muted, 12.5F});
    const int way = way_of(actions.scroll_page);
    selected_ = (std::min(selected_, folders.size() - 1) + folders.size() + way) % folders.size();
    if (overlay.struck(ImGuiKey_Enter)) picked = folders[selected_].folder;
    if (overlay.struck(ImGuiKey_Delete)) progress.forget(folders[selected_].folder);
    const ScrollArea scroll(painter, "list", card);
    const Painter& inner = scroll.painter();
    Rect rest{0, 0, scroll.visible().width, 0};
    for (std::size_t i = 0; i < folders.size(); ++i) {
      Rect row = rest.cut_top(row_height - 2, 2);
      if (i == selected_) inner.outline(row, theme.accent, 8, 1.6F);
      if (i == selected_ && way != 0) scroll.reveal(row.y, row.bottom());
      row = row.inset(12, 0);
      ImGui::PushID(static_cast<int>(i));
      if (button(inner, row.cut_right(68, 6).inset(0, 10), Button{"Forget"})) progress.forget(folders[i].folder);
      if (button(inner, row.cut_right(60, 12).inset(0, 10), Button{"Open"})) picked = folders[i].folder;
      ImGui::PopID();
      draw_names(inner, row, folders[i], data.trusted.contains(folders[i].folder));
    }
    scroll.set_content(0, rest.y);
  }
  is_open_ = !closes && !picked;
  if (!is_open_) overlay.close();
  return picked;
}

}  // namespace warpstep::ui
