#include "ui/scene.h"

#include <algorithm>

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

bool Scene::is_blamed(RegionId id) const {
  return std::ranges::any_of(record().findings, [&](const Finding& finding) {
    return finding.severity == Severity::error && is_current(finding) && std::ranges::count(finding.regions, id) != 0;
  });
}

}  // namespace warpstep::ui
