#include <fmt/format.h>

#include <algorithm>

#include "core/error_codes/error_codes.h"
#include "core/speed/estimates.h"
#include "core/text/encoding.h"
#include "front/ui/host/panels.h"

namespace warpstep::ui {
namespace {

constexpr float output_line_height = 16;
constexpr std::size_t max_shown_output = 32 << 10;

/// True when the learner asks for more about it.
bool draw_error(const Painter& painter, Rect& area, const char* label, Status status, const std::string& remark,
                const std::string& hint) {
  const Theme& theme = painter.theme;
  const Rect whole = area.cut_top(status == 0 ? 19 : 34);
  if (painter.hovers(whole))
    tooltip(painter, status == 0
                         ? hint
                         : hint + "\n\n" + error_codes::error_meaning(status) + " Click for more, or press **F2**.");
  Rect rest = whole;
  painter.text({rest.cut_left(60).x, rest.y + 9}, label, {theme.muted, 12, Face::bold});
  if (status == 0) {
    painter.text({rest.x, rest.y + 9}, "no error", {theme.good, 12});
    return false;
  }
  const Style style{theme.error, 12, Face::bold};
  painter.text({rest.x, rest.y + 9}, fmt::format("{} {}", status, error_codes::error_name(status)), style, rest.width);
  painter.text({rest.x, rest.y + 24}, remark, {theme.text, 11.5F}, rest.width);
  return painter.item(label, whole);
}

void draw_prediction(const Painter& painter, Rect& area) {
  const Rect row = area.cut_top(19);
  if (painter.hovers(row)) {
    tooltip(painter,
            "Warpstep found that the launch could fault or never end on the GPU. That could freeze this window, "
            "so the launch was not sent, and the program gets the simulator's result.");
  }
  painter.text({row.x, row.y + 9}, "Predicted: a launch was not sent to the GPU",
               {painter.theme.warning, 12, Face::bold}, row.width);
}

void draw_time_note(const Painter& painter, Rect& area, const EstimatedTimes& times) {
  const Rect row = area.cut_top(19);
  if (painter.hovers(row)) tooltip(painter, speed::explain(times));
  painter.text({row.x, row.y + 9}, "Times are estimates: " + times.gpu, {painter.theme.muted, 12}, row.width);
}

/// Breaks lines between characters.
std::vector<std::string_view> wrap(const std::vector<std::string_view>& lines, std::size_t columns) {
  std::vector<std::string_view> rows;
  for (std::string_view line : lines) {
    do {
      line.remove_prefix(rows.emplace_back(text::cut(line, std::max<std::size_t>(columns, 4))).size());
    } while (!line.empty());
  }
  return rows;
}

void draw_output(const Painter& painter, Rect area, const RunView& run) {
  const std::string text = run.index.output_until(run.trace().steps, run.player.cursor(), max_shown_output);
  const std::size_t fresh = run.step() == nullptr ? 0 : std::min(run.step()->output.size(), max_shown_output);
  if (text.empty()) {
    if (area.height > 36) placeholder(painter, area, "What the program prints appears here.");
    return;
  }
  const ScrollArea scroll(painter, "output", area);
  scroll.scroll_by_keys(actions.scroll_output);
  const Rect visible = scroll.visible();
  const SourceFile output{.text = text};
  const auto lines =
      wrap(output.lines(), static_cast<std::size_t>(std::max(
                               8.0F, (visible.width - 16) * 10 / painter.width("0000000000", {0, 12, Face::code}))));
  const float height = output_line_height * static_cast<float>(lines.size());
  float y = 0;
  for (const std::string_view line : lines) {
    if (y + output_line_height > visible.y && y < visible.bottom()) {
      const bool is_fresh = line.data() + line.size() >= output.text.data() + output.text.size() - fresh && fresh > 0;
      if (is_fresh) scroll.painter().fill({6, y + 1, 2, output_line_height - 2}, painter.theme.changed);
      scroll.painter().text({12, y + output_line_height / 2}, line, {painter.theme.text, 12, Face::code});
    }
    y += output_line_height;
  }
  scroll.set_content(0, height);
  if (run.has_moved) scroll.scroll_to(height);
}

}  // namespace

std::optional<Status> draw_status_panel(const Painter& painter, Rect area, const RunView& run) {
  panel(painter, area, "CUDA errors and output");
  const ErrorState errors = run.step() != nullptr ? run.step()->errors : ErrorState();
  Rect top = area.inset(12, 0);
  const bool asks_pending = draw_error(
      painter, top, "Pending", errors.pending,
      fmt::format("from line {}; {}", errors.pending_since.line,
                  errors.pending_seen ? "the program has looked" : "nobody has looked"),
      "The latest error, which `cudaGetLastError` returns and clears. A later call that succeeds does not clear it.");
  const bool asks_sticky =
      draw_error(painter, top, "Sticky", errors.sticky,
                 fmt::format("since line {}; it cannot be cleared", errors.sticky_since.line),
                 "A kernel's fault. Once it has been reported, all later work on the GPU fails with it.");
  if (errors.is_predicted) draw_prediction(painter, top);
  if (const auto& times = run.trace().times; times && times->step <= run.player.cursor())
    draw_time_note(painter, top, *times);
  painter.line({top.x, top.y + 3}, {top.right(), top.y + 3}, painter.theme.border);
  area.cut_top(top.y - area.y + 8);
  draw_output(painter, area, run);
  return asks_pending || asks_sticky ? std::optional(asks_sticky ? errors.sticky : errors.pending) : std::nullopt;
}

}  // namespace warpstep::ui
