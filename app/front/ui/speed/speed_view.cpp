#include "front/ui/speed/speed_view.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/model/value.h"
#include "core/narration/launch_narration.h"
#include "core/simulator/sites.h"
#include "front/ui/kit/prose.h"
#include "front/ui/speed/access_picture.h"
#include "front/ui/speed/speed_totals.h"

namespace warpstep::ui {
namespace {

/// At the right end of a panel's header. True when it is clicked, or its key is pressed.
bool header_button(const Painter& painter, Rect& header, const Button& look, ImGuiKey key) {
  const float width = std::min(button_width(painter, look.label), 180.0F);
  return button(painter, header.cut_right(width, 4).inset(0, 4), look) || (look.is_enabled && pressed(key));
}

/// Returns the whole of its header.
Rect untitled_panel(const Painter& painter, Rect& area) {
  const Rect header = Rect(area).cut_top(30).inset(12, 0);
  panel(painter, area, "");
  return header;
}

std::string title_of(const Launch& launch) {
  return fmt::format("{}, launch {}: {} {} of {}", launch.kernel, launch.number, format_shape(launch.shape.grid),
                     launch.shape.grid.count() == 1 ? "block" : "blocks", format_shape(launch.shape.block));
}

bool is_worth_a_stop(const speed::LineCounts& line) {
  return !line.accesses.empty() || speed::has_idle_lanes(line.counts);
}

SpeedChoice choice_of(const std::pair<const SourceLocation, speed::LineCounts>& line) {
  return {line.first, line.second.accesses.empty() ? 0 : line.second.worst_access()};
}

/// The verdict's line; without one, the line that asks most of memory.
SpeedChoice worst_of(const session::Study<session::Counted>& counts) {
  if (!counts.value || counts.value->tally.lines.empty()) return {};
  const auto rank = [&](const auto& line) {
    const TrafficCounts& own = line.second.counts;
    return std::pair(line.first == counts.value->verdict.location, own.global.all().pieces + own.shared.all().pieces);
  };
  return choice_of(*std::ranges::max_element(counts.value->tally.lines, {}, rank));
}

std::string state_of(const session::State& state) {
  if (state.phase == session::Phase::failed)
    return (state.is_recording ? "It could not be opened: " : "It could not be run: ") +
           (state.problem.empty() ? "it does not compile. `warpstep run` shows the errors." : state.problem);
  if (state.phase == session::Phase::compiling) return "Compiling it…";
  return state.trace.is_finished() ? "It ran no kernel." : "Running it… " + state.progress;
}

}  // namespace

LaunchSpeed SpeedView::ask(Side& side, const session::StudiedProgram& program,
                           const std::shared_ptr<const Launch>& launch) {
  session::TimeStudy& timer = compares_own_program_ ? own_.timer : side.timer;
  return {program, *launch, side.study.counts(program, launch), side.study.occupancy(program, launch),
          timer.times(program)};
}

Button SpeedView::timing_button(const LaunchSpeed& speed) const {
  const bool is_timing = timing_ != Timing::idle;
  return {.label = is_timing           ? "Stop (G)"
                   : speed.times.value ? "Time again (G)"
                                       : "Time it (G)",
          .hint = is_timing ? ""
                            : "This runs the whole program once more, built without `-G`. It writes its files again, "
                              "and what it prints is dropped.",
          .is_on = is_timing,
          .is_enabled = is_timing || (speed.launch.run && speed.program.why_untimed().empty())};
}

void SpeedView::toggle_timing(const LaunchSpeed& speed) {
  wants_end_ = timing_ == Timing::idle && !speed.program.state.trace.is_finished();
  timing_ = timing_ == Timing::idle ? Timing::waiting : Timing::idle;
  own_.timer.stop();
  other_.timer.stop();
}

void SpeedView::advance_timing(const LaunchSpeed& own, const LaunchSpeed* other) {
  const auto is_over = [](const LaunchSpeed& speed) {
    return speed.program.state.trace.is_finished() || speed.program.state.phase == session::Phase::failed;
  };
  // A program that is still running would share the GPU with the one that is timed.
  if (timing_ == Timing::waiting && is_over(own) && (other == nullptr || is_over(*other))) {
    own_.timer.start(own.program);
    timing_ = Timing::own;
  }
  if (timing_ == Timing::own && !own_.timer.times(own.program).is_busy) {
    if (other != nullptr && !compares_own_program_) other_.timer.start(other->program);
    timing_ = Timing::other;
  }
  if (timing_ == Timing::other && (other == nullptr || !other_.timer.times(other->program).is_busy))
    timing_ = Timing::idle;
}

void SpeedView::run_ahead(session::Player& player) {
  const session::Trace& trace = player.state().trace;
  wants_end_ = wants_end_ && !trace.is_finished() && player.state().phase != session::Phase::failed;
  if (wants_end_ && !left_step_) {
    left_step_ = player.cursor();
    player.go_to({SIZE_MAX});
  } else if (!wants_end_ && left_step_) {
    // The learner may have gone elsewhere meanwhile.
    if (player.cursor() + 1 == trace.steps.size()) player.go_to({*left_step_});
    left_step_.reset();
  }
}

SpeedChoice SpeedView::follow_keys(const session::Study<session::Counted>& counts) {
  const SpeedChoice now = chosen_.value_or(worst_of(counts));
  if (!counts.value) return now;
  const bool goes_down = pressed(ImGuiKey_DownArrow);
  const bool goes_up = pressed(ImGuiKey_UpArrow);
  for (const auto& line : counts.value->tally.lines) {
    if (!is_worth_a_stop(line.second)) continue;
    if (goes_up && line.first < now.line) chosen_ = choice_of(line);
    if (goes_down && line.first > now.line) return chosen_.emplace(choice_of(line));
  }
  return chosen_.value_or(now);
}

void SpeedView::toggle_comparison(const Painter& painter, Rect& header) {
  const Button look{"Compare (C)", "Set another launch, or another program, beside this one.", Icon::none,
                    is_comparing_};
  if (header_button(painter, header, look, ImGuiKey_C)) is_comparing_ = !is_comparing_;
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
  const Button next{fmt::format("Access {} of {} (A)", index + 1, count), "The line's next load or store."};
  if (count > 1 && header_button(painter, header, next, ImGuiKey_A)) chosen_ = {chosen.line, (index + 1) % count};

  const AccessCounts& access = line->accesses[index];
  const WarpRequest& request = access.worst;
  const std::string block_name = narration::index_name(speed.launch.shape.grid, request.block);
  {
    const Clip clip(painter, header);
    const Prose words(
        painter,
        fmt::format("Line {}, the {}: warp {} of block {}{}", chosen.line.line, speed::describe(access), request.warp,
                    block_name,
                    access.requests.count == 1
                        ? ""
                        : fmt::format(", the {} of {}", speed::excess(access.requests) != 0 ? "worst" : "first",
                                      format_count(access.requests.count))),
        {painter.theme.text, 12.5F}, FLT_MAX);
    words.draw({header.x, header.centre().y - words.height() / 2});
  }
  draw_access_picture(painter, area.inset(12, 2),
                      {access.is_shared, request.size, request.lanes, request.addresses, access.use});
}

void SpeedView::draw_alone(const Painter& painter, Rect area, const LaunchSpeed& speed) {
  other_.study.drop();
  const Button timing = timing_button(speed);
  const Rect summary = area.cut_right(std::clamp(0.3F * area.width, 270.0F, 420.0F), panel_gap);
  if (draw_speed_summary(painter, summary, speed, timing) || (timing.is_enabled && pressed(ImGuiKey_G)))
    toggle_timing(speed);
  advance_timing(speed, nullptr);

  const SpeedChoice chosen = follow_keys(speed.counts);
  draw_request(painter, area.cut_bottom(std::clamp(0.35F * area.height, 160.0F, 250.0F), panel_gap), speed, chosen);
  Rect header = panel(painter, area, "Traffic by line");
  toggle_comparison(painter, header);
  if (header_button(painter, header, {.label = "Worst line (W)", .is_enabled = chosen != worst_of(speed.counts)},
                    ImGuiKey_W))
    chosen_.reset();
  draw_count_state(painter, header, speed.counts);
  if (const auto clicked =
          own_.table.draw(painter, area, speed.program.state.program, speed.launch, speed.counts, chosen))
    chosen_ = clicked;
}

std::optional<session::StudiedProgram> SpeedView::choose_program(const Painter& painter, Rect& header, RunView& scene,
                                                                 const LaunchSpeed& own) {
  session::Comparison& comparison = scene.comparison;
  const auto& choices = comparison.choices();
  if (choices.empty()) compares_own_program_ = true;
  if (!compares_own_program_ && !comparison.chosen()) comparison.choose(0);
  const Button look{(compares_own_program_ ? "This program" : choices[*comparison.chosen()].label) + " (O)",
                    "The next program to compare with. `--compare FILE.cu` adds one.", Icon::none, false,
                    !choices.empty()};
  if (header_button(painter, header, look, ImGuiKey_O)) {
    const std::size_t next = compares_own_program_ ? 0 : *comparison.chosen() + 1;
    compares_own_program_ = next == choices.size();
    if (!compares_own_program_) comparison.choose(next);
    compared_.reset();
  }
  if (compares_own_program_) return own.program;
  if (!comparison.state()->program) return std::nullopt;
  return session::StudiedProgram{*comparison.state(), choices[*comparison.chosen()].request, own.program.installation};
}

std::shared_ptr<const Launch> SpeedView::choose_launch(const Painter& painter, Rect& header,
                                                       const session::StudiedProgram& program, const Launch& own) {
  const auto launches = session::distinct_launches(program.state.trace, &own);
  if (launches.empty()) return nullptr;
  std::size_t index = std::ranges::find(launches, compared_) - launches.begin();
  if (index == launches.size()) index = session::counterpart(launches, own, compares_own_program_);
  if (launches.size() == 1) return launches[0];
  const auto turn = [&](const Button& look, ImGuiKey key, std::size_t steps) {
    if (!button(painter, header.cut_right(26, 4).inset(0, 4), look) && !pressed(key)) return;
    index = (index + steps) % launches.size();
    compared_ = launches[index];
  };
  turn({"Next to compare", "Its next kernel or shape (])", Icon::forward}, ImGuiKey_RightBracket, 1);
  turn({"Previous to compare", "Its previous kernel or shape ([)", Icon::back}, ImGuiKey_LeftBracket,
       launches.size() - 1);
  return launches[index];
}

void SpeedView::draw_side(const Painter& painter, Rect area, Rect header, Side& side, const LaunchSpeed& speed) {
  const Theme& theme = painter.theme;
  const Style title{&side == &own_ ? theme.accent : theme.managed, 13, Face::bold};
  painter.text({header.x, header.centre().y}, painter.fit(title_of(speed.launch), title, header.width), title);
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
    painter.text({row.x, row.centre().y + 1}, painter.fit(line + verdict.title, style, row.width), style);
    if (painter.hovers(row)) tooltip(painter, verdict.message + " " + verdict.fix);
  }
  side.table.draw(painter, area, speed.program.state.program, speed.launch, speed.counts, worst_of(speed.counts));
}

void SpeedView::draw_comparison(const Painter& painter, Rect area, RunView& scene, const LaunchSpeed& own) {
  Rect totals = area.cut_bottom(std::min(totals_height_, area.height / 2), panel_gap);
  Rect left = area.cut_left((area.width - panel_gap) / 2, panel_gap);
  Rect left_header = untitled_panel(painter, left);
  Rect header = untitled_panel(painter, area);
  Rect totals_header = panel(painter, totals, "Totals");
  toggle_comparison(painter, left_header);
  draw_side(painter, left, left_header, own_, own);

  const std::optional<session::StudiedProgram> program = choose_program(painter, header, scene, own);
  // The launch to compare with is often one that the program has yet to make.
  const bool may_run_on = compares_own_program_ && !own.program.state.trace.is_finished();
  if (may_run_on &&
      header_button(painter, header, {"Run on (E)", "Run the program to its end, to compare with a later launch."},
                    ImGuiKey_E))
    wants_end_ = true;
  const std::shared_ptr<const Launch> launch = program ? choose_launch(painter, header, *program, own.launch) : nullptr;
  if (!launch) {
    other_.study.drop();
    placeholder(painter, area,
                !compares_own_program_ ? state_of(*scene.comparison.state())
                : may_run_on
                    ? "The program has made no other launch yet. **Run on** runs the rest of it. To compare with "
                      "another program, start Warpstep with `--compare FILE.cu`."
                    : "The program makes no other launch. To compare with another program, start Warpstep with "
                      "`--compare FILE.cu`.");
    placeholder(painter, totals, "The totals of the two launches will stand here, with their ratios.");
    return advance_timing(own, nullptr);
  }
  const LaunchSpeed other = ask(other_, *program, launch);
  draw_side(painter, area, header, other_, other);
  painter.text_right({totals_header.right(), totals_header.centre().y}, "right against left",
                     {painter.theme.muted, 11.5F});
  if (const Button timing = timing_button(own); timing.is_enabled) {
    const Rect place = totals_header.cut_left(button_width(painter, timing.label)).inset(0, 4);
    if (button(painter, place, timing) || pressed(ImGuiKey_G)) toggle_timing(own);
  }
  advance_timing(own, &other);
  draw_speed_totals(painter, totals, own, other);
  totals_height_ = 34 + speed_totals_height(own, other);
}

void SpeedView::draw(const Painter& painter, Rect area, RunView& scene, const std::shared_ptr<const Launch>& launch) {
  if (!launch || !scene.state().program)
    return placeholder(painter, area, "A launch's traffic, occupancy and time will show here.");
  if (std::exchange(launch_, launch) != launch) {
    chosen_.reset();
    compared_.reset();
  }
  if (std::exchange(program_, scene.state().program) != scene.state().program) {
    is_comparing_ = scene.comparison.chosen().has_value();
    compares_own_program_ = wants_end_ = false;
    timing_ = Timing::idle;
    left_step_.reset();
  }
  const LaunchSpeed own = ask(own_, {scene.state(), scene.player.request(), scene.player.installation()}, launch);
  const auto before = std::pair(totals_height_, timing_);
  if (is_comparing_) {
    draw_comparison(painter, area, scene, own);
  } else {
    draw_alone(painter, area, own);
  }
  run_ahead(scene.player);
  // These show only in the next frame, which an idle window would not draw.
  if (before != std::pair(totals_height_, timing_)) scene.background.on_change();
}

}  // namespace warpstep::ui
