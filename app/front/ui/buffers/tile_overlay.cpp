#include "front/ui/buffers/tile_overlay.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "core/model/value.h"

namespace warpstep::ui {
namespace {

constexpr float key_size = 10.5F;
constexpr float swatch = 9;

/// Whatever the picture's colour, either a light or its rim stands out from it.
Colour rim_of(Colour light) {
  const ImVec4 shade = ImGui::ColorConvertU32ToFloat4(light);
  return 0.3F * shade.x + 0.6F * shade.y + 0.1F * shade.z > 0.5F ? dark_theme().window : light_theme().panel;
}

}  // namespace

bool TileOverlay::update(const CellOverlay& overlay, const CellGrid& picture) {
  const bool is_new_grid = std::exchange(grid_, picture) != picture;
  bool is_changed = false;
  std::vector<Light> before = std::exchange(lights_, {});
  for (const CellLight& light : overlay.lights) {
    if (!light.runs || light.runs->empty()) continue;
    const auto old = std::ranges::find(before, light.runs, [](const Light& known) { return known.given.runs; });
    const bool is_known = old != before.end();
    is_changed |= !is_known;
    if (!is_known || old->given.colour != light.colour || old - before.begin() != std::ssize(lights_)) painted_.reset();
    if (is_known && !is_new_grid) {
      lights_.push_back({light, std::move(old->cells), old->box});
      old->given.runs.reset();
    } else {
      lights_.push_back({light, gl::CellSet::touched(picture, *light.runs)});
    }
  }
  if (std::exchange(reached_, overlay.reached) != overlay.reached || is_new_grid) {
    veiled_ = reached_ ? gl::CellSet::missed(picture, *reached_) : gl::CellSet();
    painted_.reset();
  }
  if (before.size() != lights_.size()) painted_.reset();
  return is_changed;
}

std::optional<std::uint64_t> TileOverlay::hidden_light() const {
  if (lights_.empty() || std::ranges::any_of(lights_, [](const Light& light) { return light.cells.count() > 0; }))
    return std::nullopt;
  return lights_.back().given.runs->front().begin;
}

void TileOverlay::draw(const Painter& painter, const CellCamera& camera) {
  if (!has_lights() && !has_veil()) return;
  const Theme& theme = painter.theme;
  const gl::Viewport& port = camera.port();
  if (const std::pair now(port, &theme); std::exchange(painted_, now) != now) {
    gl::OverlayImage image(port, painter.scale());
    image.add_veil(veiled_, {theme.warning, theme.window});
    for (auto light = lights_.begin(); light != lights_.end(); ++light) {
      const auto covered =
          std::count_if(light + 1, lights_.end(), [&](const Light& later) { return later.cells.meets(light->cells); });
      const Colour colour = light->given.colour;
      light->box = image.add_light(
          light->cells, {colour, rim_of(colour), (lights_.end() - light) % 2 == 0, static_cast<int>(covered)});
    }
    image_.set_pixels(port.width, port.height, image.pixels().data());
  }
  const Rect area = camera.area();
  painter.image(area, image_.name());
  const Clip clip(painter, area.inset(-7, -3));
  for (const Light& light : lights_) {
    if (light.box.empty()) continue;
    const auto units = [&](int pixels) { return static_cast<float>(pixels) / painter.scale(); };
    const Rect box{area.x + units(light.box.left), area.y + units(light.box.top),
                   units(light.box.right - light.box.left), units(light.box.bottom - light.box.top)};
    painter.record(box, "[light " + light.given.name + "]");
    // A speck gets a ring, which the eye finds in any picture.
    if (std::max(box.width, box.height) >= 6) continue;
    const Rect ring = Rect{box.centre().x, box.centre().y}.inset(-13, -13);
    painter.outline(ring, rim_of(light.given.colour), 13, 4.5F);
    painter.outline(ring, light.given.colour, 13, 2);
  }
}

void TileOverlay::draw_light_key(const Painter& painter, Rect area) const {
  const Style style{painter.theme.text, key_size};
  std::vector<std::string> labels;
  float needed = 0;
  for (const bool is_full : {true, false}) {
    labels.clear();
    needed = -6;
    for (const Light& light : lights_) {
      const std::string count = light.box.empty() ? "out of view" : format_count(light.cells.count());
      labels.push_back(is_full || lights_.size() == 1 ? light.given.name + ": " + count : light.given.name);
      needed += swatch + 9 + painter.width(labels.back(), style);
    }
    if (needed <= area.width) break;
  }
  const float y = area.centre().y;
  for (std::size_t i = 0; i < lights_.size() && area.width > swatch; ++i) {
    const std::size_t left = lights_.size() - i;
    const Rect mark{area.cut_left(swatch, 3).x, y - swatch / 2, swatch, swatch};
    // As in the picture, every other light is striped.
    if (left % 2 == 0) {
      painter.outline(mark, lights_[i].given.colour, 0, 1.5F);
      painter.line({mark.x, y}, {mark.right() - 1, y}, lights_[i].given.colour);
    } else {
      painter.fill(mark, lights_[i].given.colour);
    }
    const float room = needed <= area.width + swatch + 3 || left == 1 ? area.width : area.width * 0.45F;
    const float width = painter.text({area.x, y}, labels[i], style, room);
    area.cut_left(width, 6);
    needed -= swatch + 9 + painter.width(labels[i], style);
  }
}

void TileOverlay::draw_veil_key(const Painter& painter, Rect area) const {
  const Theme& theme = painter.theme;
  const float y = area.centre().y;
  const Rect mark{area.cut_left(swatch, 3).x, y - swatch / 2, swatch, swatch};
  painter.box(mark, theme.window, theme.warning);
  painter.fill(mark.inset(3, 3), theme.warning);
  const Style style{theme.warning, key_size};
  const std::string label = format_count(veiled_.count()) + " not reached";
  painter.text({area.x, y}, painter.width(label, style) <= area.width ? label : "not reached", style);
}

std::string TileOverlay::describe(std::uint64_t cell) const {
  std::vector<std::string_view> names;
  for (const Light& light : lights_) {
    if (light.cells.contains(cell)) names.push_back(light.given.name);
  }
  if (veiled_.contains(cell)) names.emplace_back("not reached");
  return names.empty() ? "" : fmt::format("Marked as **{}**", fmt::join(names, "**, **"));
}

}  // namespace warpstep::ui
