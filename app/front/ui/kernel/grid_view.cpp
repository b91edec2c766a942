#include "front/ui/kernel/grid_view.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/figures/twin_buffers.h"
#include "core/figures/use_lights.h"
#include "core/model/value.h"
#include "core/narration/launch_narration.h"
#include "front/ui/kernel/grid_words.h"

namespace warpstep::ui {
namespace {

using diagnosis::counted;

constexpr float words_width = 296;

std::string describe_users(const replay::UserMap& users, const LaunchShape& shape,
                           simulator::LaneMask replay::Users::*lanes, const char* verb) {
  std::uint64_t count = 0;
  std::string first;
  for (const auto& [warp, used] : users) {
    if (count == 0 && used.*lanes != 0)
      first = narration::thread_name(shape, warp.first,
                                     warp.second * simulator::warp_size + simulator::first_lane(used.*lanes));
    count += std::popcount(used.*lanes);
  }
  return fmt::format("{} by **{}**.", verb, count == 0 ? "no thread" : count == 1 ? first : counted(count, "thread"));
}

}  // namespace

void GridView::leave(session::Inspector& inspector) {
  film_.reset();
  frame_.reset();
  inspector.animation.drop();
}

std::shared_ptr<const replay::Frame> GridView::play(const Painter& painter, Rect& header, LaunchView& inside) {
  session::Inspector& inspector = inside.inspector;
  const bool is_running = film_ && !inspector.is_animation_paused;
  if (button(painter, header.cut_right(116, 6).inset(0, 4),
             {is_running ? "Pause"
              : film_    ? "Play on"
                         : "Play the launch",
              "Watch the output being written (**space**)", Icon::none, is_running}) ||
      pressed(ImGuiKey_Space)) {
    inspector.is_animation_paused = is_running;
    if (!film_) film_ = {++films_, survey_ ? survey_->stores : 0};
  }
  if (!film_) return nullptr;
  const auto reply = inspector.animation.reply_to(*film_);
  if (button(painter, header.cut_right(84, 6).inset(0, 4), {"To the end", "**End**"}) || pressed(ImGuiKey_End) ||
      (reply && reply->is_final)) {
    leave(inspector);
    return nullptr;
  }
  return reply ? std::shared_ptr<const replay::Frame>(reply, &reply->answer) : nullptr;
}

void GridView::move_by_keys(LaunchView& inside) {
  Focus& focus = inside.focus;
  const GridLayout layout(inside.launch().shape);
  if (pressed(ImGuiKey_Equal) || pressed(ImGuiMod_Shift | ImGuiKey_Equal) || pressed(ImGuiKey_KeypadAdd))
    map_.zoom_by(2);
  if (pressed(ImGuiKey_Minus) || pressed(ImGuiKey_KeypadSubtract)) map_.zoom_by(0.5);
  if (ImGui::GetIO().MouseDelta.x != 0 || ImGui::GetIO().MouseDelta.y != 0) points_by_keys_ = false;
  if (inside.history.is_open()) return;
  if (pressed(ImGuiKey_Enter))
    inside.jump = {inside.step, inside.inspector.launch(), {focus.block, focus.warp()}, focus.lane()};
  for (const auto& [key, across, down] : {std::tuple(ImGuiKey_LeftArrow, -1, 0),
                                          {ImGuiKey_RightArrow, 1, 0},
                                          {ImGuiKey_UpArrow, 0, -1},
                                          {ImGuiKey_DownArrow, 0, 1}}) {
    const bool by_block = pressed(ImGuiMod_Shift | key) || (pressed(key) && !map_.shows_threads());
    if (!by_block && !pressed(key)) continue;
    const GridLayout::Place from = layout.place_of(focus.block, focus.thread);
    const auto to = layout.thread_at(
        {from.x + across * (by_block ? layout.block_width : 1), from.y + down * (by_block ? layout.block_height : 1)});
    if (to) focus = {to->block, to->thread};
    points_by_keys_ = true;
    map_.follow();
  }
}

void GridView::draw_map(const Painter& painter, Rect area, LaunchView& inside, std::uint64_t blocks_done) {
  const LaunchShape& shape = inside.launch().shape;
  Rect header = panel(painter, area, "Threads");
  frame_ = play(painter, header, inside);
  if (button(painter, header.cut_right(24, 2).inset(0, 4), {"+", "Zoom in (**+**, or the wheel)"})) map_.zoom_by(2);
  if (button(painter, header.cut_right(24, 8).inset(0, 4), {"−", "Zoom out (**−**)"})) map_.zoom_by(0.5);
  const std::string remark =
      frame_ ? (frame_->block < shape.grid.count() ? "Block " + narration::index_name(shape.grid, frame_->block) +
                                                         ", in the simulator's order. A GPU runs many at once."
                                                   : "")
      : survey_
          ? "Point to light its cells; click to step inside."
          : fmt::format("Replaying: {} of {} blocks…", format_count(blocks_done), format_count(shape.grid.count()));
  const Style style{painter.theme.muted, 12};
  painter.text({header.x, header.centre().y}, painter.fit(remark, style, header.width), style);
  move_by_keys(inside);

  GridPicture picture{.survey = survey_, .lit = users_};
  Focus& focus = inside.focus;
  GridLayout::Thread marked{focus.block, focus.thread};
  if (frame_) picture.blocks_begun = frame_->lanes == 0 ? frame_->block : frame_->block + 1;
  if (frame_ && frame_->lanes != 0)
    marked = {frame_->block, frame_->warp * simulator::warp_size + simulator::first_lane(frame_->lanes)};
  const replay::Write* write = frame_ ? nullptr : inside.history.write_in(inside.launch());
  if (write != nullptr) marked = {write->block, write->thread()};
  const GridMap::Events events = map_.draw(painter, area.inset(10, 4), shape, std::move(picture), marked,
                                           points_by_keys_ || frame_ || write != nullptr || focus != Focus());
  threads_ = events.pointed_at;
  if (points_by_keys_)
    threads_ = map_.shows_threads() ? replay::Threads{focus.block, focus.thread}
                                    : replay::Threads{focus.block, 0, static_cast<std::uint32_t>(shape.block.count())};
  if (events.is_clicked && threads_)
    inside.jump = {inside.step,
                   inside.inspector.launch(),
                   {threads_->block, threads_->first / simulator::warp_size},
                   threads_->first % simulator::warp_size};
  const auto reply = threads_ ? inside.inspector.cells.ask(*threads_) : nullptr;
  if (!threads_) inside.inspector.cells.drop();
  // Until the answer comes the last one stays lit, so that moving the pointer does not flicker.
  cells_ = reply ? std::shared_ptr<const replay::Uses>(reply, &reply->answer) : nullptr;
  if (reply) threads_ = reply->question;
}

void GridView::draw_buffers(const Painter& painter, Rect area, LaunchView& inside) {
  const Theme& theme = painter.theme;
  replay::Images images = frame_ ? frame_->images : survey_ ? survey_->results : replay::Images();
  for (const CapturedBuffer& buffer : inside.regions.replay().capture().buffers)
    images.emplace(buffer.id, buffer.before);
  Step step = inside.regions.step_with(images);
  BufferShow show{&step,
                  frame_    ? "Buffers so far"
                  : survey_ ? "Buffers after the launch"
                            : "Buffers before the launch",
                  {},
                  "Click for who wrote it."};
  if (frame_) {
    for (const auto& [id, image] : images) show.overlays[id].holds_range = true;
  } else if (survey_ && shows_gpu_) {
    show = twin_buffers(theme, inside.regions, {survey_->results, "replay"}, {survey_->gpu_results, "GPU"},
                        survey_->from_gpu, step);
  } else if (survey_) {
    for (const auto& [id, reached] : survey_->reached) show.overlays[id].reached = reached;
    for (const auto& [id, runs] : survey_->from_gpu)
      show.overlays[id].lights.push_back({"not as on the GPU", theme.error, runs});
  }
  if (cells_) {
    add_lights(show.overlays, theme, inside.regions, cells_);
  } else {
    inside.history.add_lights(show.overlays, theme);
  }
  const BufferEvents events = inside.buffers.draw(painter, area, inside.scene, inside.transfer, show);
  if (events.picked) inside.ask_history(*events.picked);
  const auto cell = inside.cell_at(cell_ = events.pointed_at);
  const auto reply = cell ? inside.inspector.threads.ask(*cell) : nullptr;
  if (!cell) inside.inspector.threads.drop();
  users_ = reply ? std::shared_ptr<const replay::UserMap>(reply, &reply->answer) : nullptr;
  if (reply && !(reply->question == *cell)) cell_.reset();
}

void GridView::draw_pointing(Column& column, const LaunchView& inside) const {
  const Theme& theme = column.painter.theme;
  const LaunchShape& shape = inside.launch().shape;
  if (cell_ && users_) {
    column.add("`" + replay::cell_name(*inside.regions.find(cell_->region), cell_->offset) + "`",
               {theme.text, 14, Face::bold}, 3);
    column.add(describe_users(*users_, shape, &replay::Users::writers, "Written"), {theme.written, 12.5F}, 3);
    column.add(describe_users(*users_, shape, &replay::Users::readers, "Read"), {theme.read, 12.5F});
    return;
  }
  if (!threads_ || !cells_) {
    column.add(
        "Point at a thread or a cell, and the other lights up. The arrow keys move too, and **Enter** steps inside.",
        {theme.muted, 12});
    return;
  }
  const bool is_one = threads_->count == 1;
  std::string name = is_one ? narration::thread_name(shape, threads_->block, threads_->first)
                            : "block " + narration::index_name(shape.grid, threads_->block);
  name[0] = is_one ? 'T' : 'B';
  column.add(name, {theme.text, 14, Face::bold}, 1);
  column.add(is_one ? fmt::format("Warp {}, lane {}", threads_->first / simulator::warp_size,
                                  threads_->first % simulator::warp_size)
                    : "Zoom in for its warps and threads.",
             {theme.muted, 12}, 3);
  for (const AccessKind kind : {AccessKind::write, AccessKind::read}) {
    const auto phrases = narration::describe_uses(inside.regions, *cells_, kind);
    column.add(fmt::format("**{}** {}.", kind == AccessKind::read ? "Read" : "Wrote",
                           phrases.empty() ? "no cell" : fmt::format("{}", fmt::join(phrases, "; "))),
               {kind == AccessKind::read ? theme.read : theme.written, 12.5F}, 3);
  }
}

void GridView::draw(const Painter& painter, Rect area, LaunchView& inside) {
  const auto survey = inside.inspector.survey.ask({});
  if (survey && survey->is_final && survey->problem.empty() && !survey_) survey_ = {survey, &survey->answer};
  Rect words = area.cut_right(words_width, panel_gap);
  const Rect below = area.cut_bottom(area.height * 0.44F, panel_gap);
  draw_map(painter, area, inside, survey ? survey->answer.blocks_done : 0);
  draw_buffers(painter, below, inside);
  if (inside.history.is_open()) {
    if (auto jump = inside.history.draw(painter, words, inside.scene)) inside.jump = std::move(jump);
    return;
  }
  Rect pointing = words.cut_bottom(below.height * 0.75F, panel_gap);
  panel(painter, words, "This launch");
  {
    const ScrollArea scroll(painter, "launch", words);
    scroll.scroll_by_keys(ImGuiMod_Ctrl);
    Column column{scroll.painter(), {12, 0, scroll.visible().width - 14, 0}};
    draw_launch_summary(column, inside, survey_.get());
    if (survey && !survey->problem.empty())
      column.add("It cannot be replayed: " + survey->problem + ".", {painter.theme.error, 12.5F});
    draw_agreement(column, inside, survey_.get(), shows_gpu_);
    draw_suspects(column, inside, survey_.get());
    scroll.set_content(0, column.rest.y);
  }
  panel(painter, pointing, "Under the pointer");
  const Clip clip(painter, pointing);
  Column column{painter, pointing.inset(12, 0)};
  draw_pointing(column, inside);
}

}  // namespace warpstep::ui
