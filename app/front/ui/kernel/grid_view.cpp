#include "front/ui/kernel/grid_view.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/figures/cell_overlay.h"
#include "core/model/value.h"
#include "core/narration/launch_narration.h"
#include "front/ui/kernel/panels.h"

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

void GridView::move_by_keys(LaunchView& view) {
  if (mouse_has_moved()) points_by_keys_ = false;
  if (view.history.is_open()) return;
  if (pressed(actions.enter_thread)) view.jump({view.focus.block, view.focus.warp()}, view.focus.lane());
  const auto move = [&](const Action& across, const Action& down, bool by_block) {
    if (way_of(across) == 0 && way_of(down) == 0) return;
    view.open.move_focus(way_of(across), way_of(down), by_block);
    points_by_keys_ = true;
    map_.follow();
  };
  move(actions.thread_across, actions.thread_down, !map_.shows_threads());
  move(actions.block_across, actions.block_down, true);
}

void GridView::draw_map(const Painter& painter, Rect area, LaunchView& view, std::uint64_t blocks_done) {
  const LaunchShape& shape = view.launch().shape;
  Rect header = panel(painter, area, "Threads");
  OpenLaunch& open = view.open;
  const Button play{.label = open.is_animating() ? "Pause"
                             : open.animation    ? "Play on"
                                                 : "",
                    .is_on = open.is_animating()};
  const Button refused{.hint = "This needs a newer browser.", .is_enabled = false};
  if (button(painter, header.cut_right(116, 6).inset(0, 4), actions.play_launch, can_pause_threads() ? play : refused))
    open.toggle_animation();
  if (open.animation && header_button(painter, header, actions.end_launch)) open.end_animation();
  if (header_button(painter, header, actions.zoom_in)) map_.zoom_by(2);
  if (header_button(painter, header, actions.zoom_out)) map_.zoom_by(0.5);
  const std::shared_ptr<const replay::Frame>& frame = open.frame;
  const std::string remark =
      frame ? (frame->block < shape.grid.count() ? "Block " + narration::index_name(shape.grid, frame->block) +
                                                       ", in the simulator's order. A GPU runs many at once."
                                                 : "")
      : open.survey
          ? "Point to light its cells; click to step inside."
          : fmt::format("Replaying: {} of {} blocks…", format_count(blocks_done), format_count(shape.grid.count()));
  painter.label(header, remark, {painter.theme.muted, 12});
  move_by_keys(view);

  GridPicture picture{.survey = open.survey, .lit = users_};
  Focus& focus = view.focus;
  GridLayout::Thread marked{focus.block, focus.thread};
  if (frame) picture.blocks_begun = frame->lanes == 0 ? frame->block : frame->block + 1;
  if (frame && frame->lanes != 0)
    marked = {frame->block, frame->warp * simulator::warp_size + simulator::first_lane(frame->lanes)};
  const replay::Write* write = frame ? nullptr : view.history.write_in(view.launch());
  if (write != nullptr) marked = {write->block, write->thread()};
  const GridMap::Events events = map_.draw(painter, area.inset(10, 4), shape, std::move(picture), marked,
                                           points_by_keys_ || frame || write != nullptr || focus != Focus());
  threads_ = events.pointed_at;
  if (points_by_keys_)
    threads_ = map_.shows_threads() ? replay::Threads{focus.block, focus.thread}
                                    : replay::Threads{focus.block, 0, static_cast<std::uint32_t>(shape.block.count())};
  if (events.is_clicked && threads_)
    view.jump({threads_->block, threads_->first / simulator::warp_size}, threads_->first % simulator::warp_size);
  const auto reply = threads_ ? view.inspector.cells.ask(*threads_) : nullptr;
  if (!threads_) view.inspector.cells.drop();
  // Until the answer comes the last one stays lit, so that moving the pointer does not flicker.
  cells_ = answer_of(reply);
  if (reply) threads_ = reply->question;
}

void GridView::draw_buffers(const Painter& painter, Rect area, LaunchView& view) {
  const Theme& theme = painter.theme;
  const auto& [frame, survey] = std::tie(view.open.frame, view.open.survey);
  replay::Images images = frame ? frame->images : survey ? survey->results : replay::Images();
  for (const CapturedBuffer& buffer : view.regions.replay().capture().buffers) images.emplace(buffer.id, buffer.before);
  Step step = view.regions.step_with(images);
  BufferShow show{&step,
                  frame    ? "Buffers so far"
                  : survey ? "Buffers after the launch"
                           : "Buffers before the launch",
                  {},
                  "Click for who wrote it."};
  if (frame) {
    for (const auto& [id, image] : images) show.overlays[id].holds_range = true;
  } else if (survey && shows_gpu_) {
    show = twin_buffers(theme, view.regions, {survey->results, "replay"}, {survey->gpu_results, "GPU"},
                        survey->from_gpu, step);
  } else if (survey) {
    for (const auto& [id, reached] : survey->reached) show.overlays[id].reached = reached;
    for (const auto& [id, runs] : survey->from_gpu)
      show.overlays[id].lights.push_back({"not as on the GPU", theme.error, runs});
  }
  if (cells_) {
    add_lights(show.overlays, theme, view.regions, cells_);
  } else {
    view.history.add_lights(show.overlays, theme);
  }
  const BufferEvents events = view.buffers.draw(painter, area, view.run, view.transfer, show);
  if (events.picked) view.ask_history(*events.picked);
  const auto cell = view.cell_at(cell_ = events.pointed_at);
  const auto reply = cell ? view.inspector.threads.ask(*cell) : nullptr;
  if (!cell) view.inspector.threads.drop();
  users_ = answer_of(reply);
  if (reply && !(reply->question == *cell)) cell_.reset();
}

void GridView::draw_pointing(Column& column, const LaunchView& view) const {
  const Theme& theme = column.theme;
  const LaunchShape& shape = view.launch().shape;
  if (cell_ && users_) {
    column.add("`" + replay::cell_name(*view.regions.find(cell_->region), cell_->offset) + "`",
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
    const auto phrases = narration::describe_uses(view.regions, *cells_, kind);
    column.add(fmt::format("**{}** {}.", kind == AccessKind::read ? "Read" : "Wrote",
                           phrases.empty() ? "no cell" : fmt::format("{}", fmt::join(phrases, "; "))),
               {kind == AccessKind::read ? theme.read : theme.written, 12.5F}, 3);
  }
}

void GridView::draw(const Painter& painter, Rect area, LaunchView& view) {
  const auto survey = view.inspector.survey.ask({});
  Rect words = area.cut_right(words_width, panel_gap);
  const Rect below = area.cut_bottom(area.height * 0.44F, panel_gap);
  draw_map(painter.named("threads"), area, view, survey ? survey->answer.blocks_done : 0);
  draw_buffers(painter.named("buffers"), below, view);
  if (view.history.is_open()) return draw_history_panel(painter.named("history"), words, view.run, view.navigator);
  Rect pointing = words.cut_bottom(below.height * 0.75F, panel_gap);
  panel(painter.named("launch"), words, "This launch");
  {
    ScrollColumn column(painter.named("launch"), "launch", words);
    column.scroll_by_keys(actions.scroll_figure);
    draw_launch_summary(column, view, view.open.survey.get());
    if (survey && !survey->problem.empty())
      column.add("It cannot be replayed: " + survey->problem + ".", {painter.theme.error, 12.5F});
    draw_agreement(column, view, view.open.survey.get(), shows_gpu_);
    draw_suspects(column, view, view.open.survey.get());
  }
  const Painter pointer = painter.named("pointer");
  panel(pointer, pointing, "Under the pointer");
  const Clip clip(painter, pointing);
  Column column{pointer, pointing.inset(12, 0)};
  draw_pointing(column, view);
}

}  // namespace warpstep::ui
