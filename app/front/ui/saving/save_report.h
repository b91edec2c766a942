// What the dialogs that save a file have in common: where a typed name leads, and how saving went.
#pragma once

#include <filesystem>

#include "front/ui/kit/menu.h"
#include "front/ui/state/run_view.h"

namespace warpstep::ui {

/// Absolute, with `~/` for the home folder. Unlike in `editing::typed_path`, quotes and backslashes are part of the
/// name.
std::filesystem::path destination_of(std::string name);

struct SaveReport {
  enum class Outcome : std::uint8_t { none, running, saving, saved, exists, failed };

  Outcome outcome = Outcome::none;
  std::string text;

  static SaveReport of_existing(const std::filesystem::path& file);
  static SaveReport of_failure(const std::exception& error);

  /// With no outcome yet, `about` stands in its place.
  void add_to(Menu& menu, const Theme& theme, const std::string& about) const;
  /// For when the dialog was closed before the answer came. True once the learner has moved on.
  bool draw_late(const Painter& painter, Point corner, const RunView& scene) const;
};

}  // namespace warpstep::ui
