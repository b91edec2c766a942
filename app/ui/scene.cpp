#include "ui/scene.h"

#include <algorithm>
#include <utility>

namespace warpstep::ui {

const Sources& Scene::sources() const {
  static const Sources none;
  return state().program ? state().program->sources : none;
}

std::span<const std::shared_ptr<const Step>> Scene::past() const {
  return std::span(record().steps).first(step() == nullptr ? 0 : player.cursor() + 1);
}

const DeviceInfo& Scene::device() const {
  static const DeviceInfo unknown;
  const std::optional<DeviceInfo>& known = record().device;
  return known ? *known : unknown;
}

bool Scene::is_current(const Finding& finding) const {
  return step() != nullptr && finding.step <= player.cursor() && (finding.step == player.cursor() || step()->is_last());
}

void Scene::pick(const Finding& finding, std::size_t step, SourceLocation line) {
  selection.finding = {finding.step, finding.location, finding.message, step, line};
  player.go_to({step});
}

void Scene::follow_pick() {
  std::optional<Pick>& pick = selection.finding;
  if (!pick) return;
  if (pick->is_shown ? has_moved : pick->step != player.cursor()) {
    pick.reset();
  } else if (!std::exchange(pick->is_shown, true)) {
    has_moved = true;
    const Finding* finding = picked();
    if (finding != nullptr && !finding->regions.empty()) selection.buffer = finding->regions[0];
    if (finding != nullptr && !finding->cells.empty()) selection.buffer = finding->cells[0].region;
  }
}

const Finding* Scene::picked() const {
  const std::optional<Pick>& pick = selection.finding;
  if (!pick || pick->step != player.cursor()) return nullptr;
  const auto found = std::ranges::find_if(record().findings, [&](const Finding& finding) {
    return finding.step == pick->finding_step && finding.location == pick->finding_location &&
           finding.message == pick->message;
  });
  return found == record().findings.end() ? nullptr : &*found;
}

bool Scene::is_lit(const Finding& finding) const {
  const Finding* chosen = picked();
  return chosen != nullptr ? chosen == &finding : is_current(finding);
}

std::optional<Severity> Scene::blame(RegionId id) const {
  const auto is_about = [&](const Finding& finding) {
    return std::ranges::count(finding.regions, id) + std::ranges::count(finding.cells, id, &MarkedBytes::region) != 0;
  };
  if (const Finding* chosen = picked()) return is_about(*chosen) ? std::optional(chosen->severity) : std::nullopt;
  const bool is_blamed = std::ranges::any_of(record().findings, [&](const Finding& finding) {
    return finding.severity == Severity::error && is_current(finding) && is_about(finding);
  });
  return is_blamed ? std::optional(Severity::error) : std::nullopt;
}

std::vector<const Finding*> Scene::findings_in_order() const {
  std::vector<const Finding*> all;
  all.reserve(record().findings.size());
  for (const Finding& finding : record().findings) all.push_back(&finding);
  std::ranges::stable_sort(all, {}, &Finding::step);
  return all;
}

std::string Scene::line_name(SourceLocation location) const {
  const std::string line = "Line " + std::to_string(location.line);
  return sources().files.size() > 1 ? line + " of " + sources().name_of(location) : line;
}

}  // namespace warpstep::ui
