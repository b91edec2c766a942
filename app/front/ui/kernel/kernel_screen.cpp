#include "front/ui/kernel/kernel_screen.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/model/value.h"
#include "front/ui/kernel/refusal_view.h"

namespace warpstep::ui {
namespace {

struct Tab {
  KernelView view;
  const char* label;
  const char* hint;
};

constexpr std::array<Tab, 4> tabs = {{{KernelView::grid, "Grid", "Every thread, and the cells that it used"},
                                      {KernelView::warp, "Warp", "Step one warp, a line at a time"},
                                      {KernelView::speed, "Speed", "Why is it slow?"},
                                      {KernelView::races, "Races", "Run it in two orders, and compare the results"}}};

std::uint32_t last_launch_number(const Steps& steps) {
  const auto last =
      std::find_if(steps.rbegin(), steps.rend(), [](const auto& step) { return !step->launches.empty(); });
  return last == steps.rend() ? 0 : (*last)->launches.back()->number;
}

std::string why_not_kept(const Launch& launch) {
  if (!launch.run) return "This launch never started, because an earlier kernel had already faulted.";
  return "What this launch started from was not kept, so it cannot be replayed. Warpstep keeps up to 256 MiB for a "
         "launch and 512 MiB for a run, and of a long loop only the first launches. **P** goes to the one before.";
}

}  // namespace

void KernelScreen::close() {
  std::erase_if(closing_, [](const std::future<void>& closed) {
    return closed.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  });
  speed_.rest();
  if (!opened_) return;
  closing_.push_back(std::async(std::launch::async, [old = std::move(opened_->inspector)]() mutable { old.reset(); }));
  // One that was opened in this very frame has drawn nothing.
  if (std::exchange(retired_in_, ImGui::GetFrameCount()) != ImGui::GetFrameCount()) retired_ = std::move(opened_);
  opened_.reset();
}

void KernelScreen::open(const RunView& scene, const std::shared_ptr<const Launch>& launch, std::size_t step) {
  if (opened_ && opened_->launch == launch) return;
  close();
  opened_ = std::make_unique<Opened>();
  opened_->launch = launch;
  opened_->step = step;
  if (launch->capture)
    opened_->inspector = std::make_unique<session::Inspector>(background_, scene.player.shared_state(), launch, step);
}

bool KernelScreen::open_number(const RunView& scene, std::uint32_t number) {
  const Steps& steps = scene.trace().steps;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const auto& launches = steps[i]->launches;
    const auto found = std::ranges::lower_bound(launches, number, {}, &Launch::number);
    if (found == launches.end() || (*found)->number != number) continue;
    open(scene, *found, i);
    return true;
  }
  return false;
}

bool KernelScreen::open_current(const RunView& scene) {
  for (std::size_t i = scene.past().size(); i-- > 0;) {
    const Step& step = *scene.past()[i];
    if (step.kind == StepKind::kernel && !step.finished.empty() && i == scene.player.cursor())
      return open_number(scene, step.finished.back()->number);
    if (step.launches.empty()) continue;
    const auto kept = std::find_if(step.launches.rbegin(), step.launches.rend(),
                                   [](const auto& launch) { return launch->capture != nullptr; });
    open(scene, kept != step.launches.rend() ? *kept : step.launches.back(), i);
    return true;
  }
  return false;
}

void KernelScreen::open_at(const RunView& scene, const Jump& jump) {
  open(scene, jump.launch, jump.step);
  opened_->focus = {jump.seek.block, jump.seek.warp * simulator::warp_size + jump.lane};
  opened_->warp.go_to(jump.seek);
  history_.close();
  show(KernelView::warp);
}

void KernelScreen::show(KernelView view) {
  if (std::exchange(view_, view) != view) rest();
}

void KernelScreen::rest() {
  speed_.rest();
  if (!opened_ || !opened_->inspector) return;
  opened_->inspector->race.drop();
  opened_->inspector->outline.drop();
  if (!opened_->grid.has_survey()) opened_->inspector->survey.drop();
  opened_->grid.leave(*opened_->inspector);
  opened_->warp.leave();
}

void KernelScreen::draw_origin(const Painter& painter, Rect& area, const RunView& scene) const {
  if (!opened_->inspector || scene.device().kind != DeviceKind::gpu) return;
  const Theme& theme = painter.theme;
  const auto reply = opened_->inspector->survey.ask({});
  const bool is_compared = reply && reply->is_final && !reply->answer.gpu_results.empty() &&
                           reply->answer.outcome.end == simulator::End::finished;
  const bool agrees = is_compared && reply->answer.from_gpu.empty();
  const std::string label = std::string("Simulator's replay of the GPU's launch") + (agrees ? " · same result"
                                                                                     : is_compared ? " · result differs"
                                                                                                   : "");
  const Rect place = area.cut_right(chip_width(painter, label), 8);
  chip(painter, {place.x, place.centre().y}, label, agrees ? theme.good : is_compared ? theme.warning : theme.muted);
  if (painter.hovers(place))
    tooltip(painter,
            "The GPU ran this launch. What you see is the simulator running it again from the same inputs, in one of "
            "the orders that CUDA allows. **Grid** compares the two results.");
}

std::optional<std::uint32_t> KernelScreen::draw_header(const Painter& painter, Rect area, const RunView& scene) {
  const Theme& theme = painter.theme;
  const Launch& launch = *opened_->launch;
  const std::size_t races = launch.run ? launch.run->races.size() : 0;
  for (const Tab& tab : tabs) {
    const Rect place = area.cut_left(66, 4);
    if (button(painter, place, {tab.label, std::string(tab.hint) + " (**Tab**)", Icon::none, view_ == tab.view}))
      show(tab.view);
    if (tab.view == KernelView::races && races != 0) painter.dot({place.right() - 6, place.y + 6}, 3.5F, theme.error);
  }
  if (pressed(ImGuiKey_Tab)) show(tabs[(static_cast<std::size_t>(view_) + 1) % tabs.size()].view);
  if (pressed(ImGuiMod_Shift | ImGuiKey_Tab))
    show(tabs[(static_cast<std::size_t>(view_) + tabs.size() - 1) % tabs.size()].view);

  const std::uint32_t last = last_launch_number(scene.trace().steps);
  std::uint32_t wanted = launch.number;
  const bool may_come = !scene.trace().is_finished();
  if (last > 1 || may_come) {
    if (button(painter, area.cut_right(28, 2),
               {"Next launch", wanted < last ? "The next launch (**N**)" : "Run on to the next launch (**N**)",
                Icon::forward, false, wanted < last || may_come}) ||
        pressed(ImGuiKey_N))
      ++wanted;
    if (button(painter, area.cut_right(28, 8),
               {"Previous launch", "The launch before (**P**)", Icon::back, false, wanted > 1}) ||
        pressed(ImGuiKey_P))
      --wanted;
    area.cut_right(
        painter.text_right({area.right(), area.centre().y},
                           scene.player.is_busy() ? "Running on…"
                                                  : fmt::format("Launch {} of {}{}", format_count(launch.number),
                                                                format_count(last), may_come ? " so far" : ""),
                           {theme.muted, 12.5F}),
        12);
  }
  draw_origin(painter, area, scene);
  area.cut_left(8);
  const Style code{theme.text, 13.5F, Face::code};
  const std::string call =
      fmt::format("{}<<<{}, {}>>>", launch.kernel, format_shape(launch.shape.grid), format_shape(launch.shape.block));
  area.cut_left(painter.text({area.x, area.centre().y}, painter.fit(call, code, area.width), code), 10);
  const Style plain{theme.muted, 12.5F};
  if (const std::string line =
          scene.line_name(launch.location) +
          (launch.shape.shared_bytes != 0 ? " · " + format_bytes(launch.shape.shared_bytes) + " shared" : "");
      launch.location.known() && painter.width(line, plain) < area.width)
    painter.text({area.x, area.centre().y}, line, plain);
  if (wanted != launch.number && open_number(scene, wanted)) history_.close();
  return wanted > last && may_come ? std::optional(wanted) : std::nullopt;
}

std::optional<Jump> KernelScreen::draw_view(const Painter& painter, Rect area, RunView& scene, gl::Transfer transfer) {
  Opened& opened = *opened_;
  const auto explain = [&](const std::string& text) {
    painter.fill(area, painter.theme.panel, 8);
    placeholder(painter, area, text);
    return std::nullopt;
  };
  if (is_failure(opened.launch->status)) {
    draw_refusal(painter, area, scene, *opened.launch);
    return std::nullopt;
  }
  if (view_ == KernelView::speed && opened.launch->run) {
    speed_.draw(painter, area, scene, opened.launch);
    return std::nullopt;
  }
  if (!opened.inspector) return explain(why_not_kept(*opened.launch));
  if (!opened.launch->run && view_ != KernelView::grid && view_ != KernelView::warp)
    return explain("This launch was stopped before its end. **Grid** and **Warp** show how far it came.");
  const auto regions = opened.inspector->regions.ask({});
  if (!regions) return explain("Reading the kernel…");
  if (!regions->answer) return explain("This launch cannot be replayed: " + regions->problem + ".");
  if (!std::exchange(opened.regions, regions->answer)) opened.buffers.emplace(shaders_);
  LaunchView inside{scene,        *opened.inspector, *regions->answer, opened.step,
                    opened.focus, *opened.buffers,   history_,         transfer};
  switch (view_) {
    case KernelView::grid: opened.grid.draw(painter, area, inside); break;
    case KernelView::warp: opened.warp.draw(painter, area, inside); break;
    default: opened.races.draw(painter, area, inside);
  }
  return inside.jump;
}

KernelScreen::Wish KernelScreen::draw(const Painter& painter, Rect area, RunView& scene, gl::Transfer transfer) {
  if (retired_in_ != ImGui::GetFrameCount()) retired_.reset();
  Wish wish{.later_launch = draw_header(painter, area.cut_top(26, 6), scene)};
  if (view_ != KernelView::grid && view_ != KernelView::warp) history_.close();
  const std::optional<Jump> jump = draw_view(painter, area, scene, transfer);
  if (jump && !jump->launch) wish.host_step = jump->step;
  if (jump && jump->launch) open_at(scene, *jump);
  return wish;
}

}  // namespace warpstep::ui
