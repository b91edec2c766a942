#include "front/ui/speed/speed_view.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/model/value.h"
#include "core/narration/launch_narration.h"

namespace warpstep::ui {
namespace {

std::string title_of(const Launch& launch) {
  return fmt::format("{}, launch {}: {} {} of {}", launch.kernel, launch.number, format_shape(launch.shape.grid),
                     launch.shape.grid.count() == 1 ? "block" : "blocks", format_shape(launch.shape.block));
}

std::string state_of(const State& state) {
  if (state.phase == Phase::failed)
    return (state.is_recording ? "It could not be opened: " : "It could not be run: ") +
           (state.problem.empty() ? "it does not compile. `warpstep run` shows the errors." : state.problem);
  if (state.phase == Phase::compiling) return "Compiling it…";
  return state.trace.is_finished() ? "It ran no kernel." : "Running it… " + state.progress;
}

}  // namespace

Button SpeedView::timing_button(const LaunchSpeed& speed) const {
  const bool is_timing = study_.is_timing();
  return {.label = with_key(is_timing           ? "Stop"
                            : speed.times.value ? "Time again"
                                                : "Time it",
                            actions.time),
          .hint = is_timing ? ""
                            : "This runs the whole program once more, built without `-G`. It writes its files again, "
                              "and what it prints is dropped.",
          .is_on = is_timing,
          .is_enabled = is_timing || (speed.launch.run && speed.program.why_untimed().empty())};
}

void SpeedView::draw_compare_button(const Painter& painter, Rect& header) {
  const Button look{with_key(actions.compare.label, actions.compare),
                    "Set another launch, or another program, beside this one", Icon::none, study_.is_comparing()};
  if (header_button(painter, header, actions.compare, look)) study_.toggle_comparison();
}

void SpeedView::draw_request(const Painter& painter, Rect area, const LaunchSpeed& speed, SpeedChoice chosen) {
  Rect header = panel(painter, area, "One request, lane by lane");
  const speed::LineCounts* line = nullptr;
  if (const auto& counted = speed.counts.value; counted && counted->tally.lines.contains(chosen.line))
    line = &counted->tally.lines.at(chosen.line);
  if (line == nullptr || line->accesses.empty()) {
    return placeholder(
        painter, area,
        line == nullptr
            ? "A line's load or store is drawn here, with each lane on its sector or its bank."
            : fmt::format("Line {} uses no global or shared memory. On average {} of a warp's 32 lanes run it. "
                          "Up and Down choose another line.",
                          chosen.line.line, speed::format_mean(32 * speed::active_share(line->counts))));
  }
  const std::size_t count = line->accesses.size();
  const std::size_t index = chosen.access % count;
  const Button next{with_key(fmt::format("Access {} of {}", index + 1, count), actions.line_access)};
  if (count > 1 && header_button(painter, header, actions.line_access, next))
    study_.chosen = {chosen.line, (index + 1) % count};

  const AccessCounts& access = line->accesses[index];
  const WarpRequest& request = access.worst;
  const std::string block_name = narration::index_name(speed.launch.shape.grid, request.block);
  const std::string among = access.requests.count == 1
                                ? ""
                                : fmt::format(", the {} of {}", speed::excess(access.requests) != 0 ? "worst" : "first",
                                              format_count(access.requests.count));
  prose_label(painter, header,
              fmt::format("Line {}, the {}: warp {} of block {}{}", chosen.line.line, speed::describe(access),
                          request.warp, block_name, among),
              {painter.theme.text, 12.5F});
  draw_access_picture(painter, area.inset(12, 2),
                      {access.is_shared, request.size, request.lanes, request.addresses, access.use});
}

void SpeedView::draw_alone(const Painter& painter, Rect area, const LaunchSpeed& speed) {
  const Button timing = timing_button(speed);
  const Rect summary = area.cut_right(std::clamp(0.3F * area.width, 270.0F, 420.0F), panel_gap);
  if (draw_speed_summary(painter.named("verdict"), summary, speed, timing) ||
      (timing.is_enabled && pressed(actions.time)))
    study_.toggle_timing();
  study_.move_choice(way_of(actions.choose_row));
  const SpeedChoice worst = worst_of(speed.counts);
  const SpeedChoice chosen = study_.chosen.value_or(worst);
  draw_request(painter.named("request"), area.cut_bottom(std::clamp(0.35F * area.height, 160.0F, 250.0F), panel_gap),
               speed, chosen);

  Rect header = panel(painter, area, "Traffic by line");
  draw_compare_button(painter, header);
  if (header_button(painter, header, actions.worst_line,
                    {.label = with_key(actions.worst_line.label, actions.worst_line), .is_enabled = chosen != worst}))
    study_.chosen.reset();
  draw_count_state(painter, header, speed.counts);
  if (const auto clicked = own_.draw(painter, area, speed.program.state.program, speed.launch, speed.counts, chosen))
    study_.chosen = clicked;
}

void SpeedView::draw_side(const Painter& painter, Rect area, Rect header, SpeedTable& table, const LaunchSpeed& speed) {
  const Theme& theme = painter.theme;
  const Style title{&table == &own_ ? theme.accent : theme.managed, 13, Face::bold};
  painter.label(header, title_of(speed.launch), title);
  if (const auto& counted = speed.counts.value) {
    Rect row = area.cut_bottom(24).inset(12, 0);
    painter.line({row.x, row.y}, {row.right(), row.y}, theme.border);
    draw_count_state(painter, row, speed.counts);
    const speed::SpeedVerdict& verdict = counted->verdict;
    const Style style{verdict.waste == speed::Waste::none ? theme.good
                      : verdict.is_minor                  ? theme.text
                                                          : theme.warning,
                      13, Face::bold};
    const std::string line = verdict.location.known() ? fmt::format("Line {}: ", verdict.location.line) : "";
    painter.text({row.x, row.centre().y + 1}, line + verdict.title, style, row.width);
    if (painter.hovers(row)) tooltip(painter, verdict.message + " " + verdict.fix);
  }
  table.draw(painter, area, speed.program.state.program, speed.launch, speed.counts, worst_of(speed.counts));
}

void SpeedView::draw_comparison(const Painter& painter, Rect area, const LaunchSpeed& own) {
  const Painter compared = painter.named("compared");
  const Painter below = painter.named("totals");
  Rect totals = area.cut_bottom(std::min(totals_height_, area.height / 2), panel_gap);
  Rect left = area.cut_left((area.width - panel_gap) / 2, panel_gap);
  Rect left_header = panel(painter, left, "");
  Rect header = panel(painter, area, "");
  Rect totals_header = panel(below, totals, "Totals");
  draw_compare_button(painter, left_header);
  draw_side(painter, left, left_header, own_, own);

  const Comparison::Choice* program = study_.compared_program();
  if (header_button(compared, header, actions.compared_program,
                    {.label = with_key(program != nullptr ? program->label : "This program", actions.compared_program),
                     .hint = "The next program to compare with. `--compare FILE.cu` adds one",
                     .is_enabled = !run_.comparison.choices().empty()}))
    study_.next_program();
  // The launch to compare with is often one that the program has yet to make.
  const bool may_run_on = study_.compared_program() == nullptr && !run_.trace().is_finished();
  if (may_run_on && header_button(compared, header, actions.run_on, {with_key(actions.run_on.label, actions.run_on)}))
    study_.run_ahead();
  if (study_.other_launches().size() > 1) {
    if (header_button(compared, header, actions.next_compared)) study_.turn_other_launch(1);
    if (header_button(compared, header, actions.previous_compared)) study_.turn_other_launch(-1);
  }
  const std::optional<LaunchSpeed> other = study_.other();
  if (!other) {
    placeholder(compared, area,
                study_.compared_program() != nullptr ? state_of(*run_.comparison.state())
                : may_run_on
                    ? "The program has made no other launch yet. **Run on** runs the rest of it. To compare with "
                      "another program, start Warpstep with `--compare FILE.cu`."
                    : "The program makes no other launch. To compare with another program, start Warpstep with "
                      "`--compare FILE.cu`.");
    return placeholder(below, totals, "The totals of the two launches will stand here, with their ratios.");
  }
  draw_side(compared, area, header, other_, *other);
  below.text_right({totals_header.right(), totals_header.centre().y}, "right against left",
                   {painter.theme.muted, 11.5F});
  if (const Button timing = timing_button(own); timing.is_enabled) {
    const Rect place = totals_header.cut_left(button_width(painter, timing.label)).inset(0, 4);
    if (button(below, place, timing) || pressed(actions.time)) study_.toggle_timing();
  }
  draw_speed_totals(below, totals, own, *other);
  // It shows only in the next frame, which an idle window would not draw.
  if (const float height = 34 + speed_totals_height(own, *other); std::exchange(totals_height_, height) != height)
    run_.pool.on_change();
}

void SpeedView::draw(const Painter& painter, Rect area) {
  const Painter traffic = painter.named("traffic");
  study_.is_comparing() ? draw_comparison(traffic, area, study_.own()) : draw_alone(traffic, area, study_.own());
}

}  // namespace warpstep::ui
