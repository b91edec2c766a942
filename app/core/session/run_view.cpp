#include "core/session/run_view.h"

#include <algorithm>
#include <utility>

namespace warpstep::session {

const Sources& RunView::sources() const {
  static const Sources none;
  return state().program ? state().program->sources : none;
}

std::span<const std::shared_ptr<const Step>> RunView::past() const {
  return std::span(trace().steps).first(step() == nullptr ? 0 : player.cursor() + 1);
}

const DeviceInfo& RunView::device() const {
  static const DeviceInfo unknown;
  return trace().device ? *trace().device : unknown;
}

bool RunView::is_current(const Finding& finding) const {
  return step() != nullptr && finding.step <= player.cursor() && (finding.step == player.cursor() || step()->is_last());
}

void RunView::pick(const Finding& finding, std::size_t step, SourceLocation line) {
  selection.finding = {finding.identity(), step, line};
  player.go_to({step});
}

void RunView::pick_next_finding(int way) {
  std::vector<const Finding*> all = findings_in_order();
  if (all.empty() || way == 0 || step() == nullptr) return;
  if (way < 0) std::ranges::reverse(all);
  auto next = std::ranges::find(all, picked());
  if (next != all.end()) {
    ++next;
  } else if (way < 0 || !step()->is_last()) {
    const std::size_t here = player.cursor();
    next =
        std::ranges::find_if(all, [&](const Finding* one) { return way > 0 ? one->step >= here : one->step <= here; });
  }
  pick(next == all.end() ? *all[0] : **next);
}

void RunView::follow_pick(bool is_new_step) {
  std::optional<Pick>& pick = selection.finding;
  if (!pick) return;
  if (pick->is_shown ? is_new_step : pick->step != player.cursor()) {
    pick.reset();
  } else if (!std::exchange(pick->is_shown, true)) {
    has_moved = true;
    const Finding* finding = picked();
    if (finding != nullptr && !finding->regions.empty()) selection.buffer = finding->regions[0];
    if (finding != nullptr && !finding->cells.empty()) selection.buffer = finding->cells[0].region;
  }
}

const Finding* RunView::picked() const {
  const std::optional<Pick>& pick = selection.finding;
  if (!pick || pick->step != player.cursor()) return nullptr;
  const auto found = std::ranges::find(trace().findings, pick->finding, &Finding::identity);
  return found == trace().findings.end() ? nullptr : &*found;
}

bool RunView::is_lit(const Finding& finding) const {
  const Finding* chosen = picked();
  return chosen != nullptr ? chosen == &finding : is_current(finding);
}

std::optional<Severity> RunView::blame(RegionId id) const {
  const auto is_about = [&](const Finding& finding) {
    return std::ranges::count(finding.regions, id) + std::ranges::count(finding.cells, id, &MarkedBytes::region) != 0;
  };
  if (const Finding* chosen = picked()) return is_about(*chosen) ? std::optional(chosen->severity) : std::nullopt;
  const bool is_blamed = std::ranges::any_of(trace().findings, [&](const Finding& finding) {
    return finding.severity == Severity::error && is_current(finding) && is_about(finding);
  });
  return is_blamed ? std::optional(Severity::error) : std::nullopt;
}

std::vector<const Finding*> RunView::findings_in_order() const {
  std::vector<const Finding*> all;
  all.reserve(trace().findings.size());
  for (const Finding& finding : trace().findings) all.push_back(&finding);
  std::ranges::stable_sort(all, {}, &Finding::step);
  return all;
}

std::string RunView::line_name(SourceLocation location) const {
  const std::string line = "Line " + std::to_string(location.line);
  return sources().files.size() > 1 ? line + " of " + sources().name_of(location) : line;
}

}  // namespace warpstep::session
