// Draws a CellOverlay's lights and veil over one picture, with their key. Work is redone only for what has changed.
#pragma once

#include "core/figures/cell_overlay.h"
#include "front/gl/gl_object.h"
#include "front/gl/overlay_image.h"
#include "front/ui/buffers/cell_camera.h"

namespace warpstep::ui {

class TileOverlay {
 public:
  /// True when the lights are other than before.
  bool update(const CellOverlay& overlay, const CellGrid& picture);
  /// A lit byte, when there are some but none in the picture's slice or member.
  std::optional<std::uint64_t> hidden_light() const;
  bool has_lights() const { return !lights_.empty(); }
  bool has_veil() const { return veiled_.count() > 0; }

  void draw(const Painter& painter, const CellCamera& camera);
  /// Each takes one row.
  void draw_light_key(const Painter& painter, Rect area) const;
  void draw_veil_key(const Painter& painter, Rect area) const;
  /// The names that apply to a cell, as prose.
  std::string describe(std::uint64_t cell) const;

 private:
  struct Light {
    CellLight given;
    gl::CellSet cells;
    gl::PixelBox box;
  };

  CellGrid grid_;
  std::vector<Light> lights_;
  std::shared_ptr<const WrittenMask> reached_;
  gl::CellSet veiled_;
  std::optional<std::pair<gl::Viewport, const Theme*>> painted_;
  gl::Texture image_;
};

}  // namespace warpstep::ui
