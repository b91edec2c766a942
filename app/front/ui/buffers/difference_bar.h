// The choice of what buffers are compared with, and each buffer's base under that choice.
#pragma once

#include <map>

#include "front/ui/kit/painter.h"
#include "front/ui/state/run_view.h"

namespace warpstep::ui {

/// The version that is subtracted from a buffer. All its text is prose, but for the label.
struct Base {
  std::shared_ptr<const Contents> contents;  ///< Null when there is none, which `note` explains.
  std::string label;                         ///< "minus step 7"
  std::string where;                         ///< "At step 7"
  std::string note;
};

class DifferenceBar {
 public:
  bool is_on() const { return is_on_; }
  void toggle() { is_on_ = !is_on_; }
  /// For a new run. The pinned step is dropped, since it may now be another.
  void restart();
  void follow_keys(RunView& scene);
  void draw(const Painter& painter, Rect area, RunView& scene);
  /// Of a buffer of the scene's step. Valid until the next call.
  const Base& base_of(const RunView& scene, const Region& buffer);

 private:
  enum class Against : std::uint8_t { last_change, pinned_step, program };

  void pin(const RunView& scene);
  void choose_program(RunView& scene, std::size_t index);
  Base in_own_run(const RunView& scene, const Region& buffer) const;

  bool is_on_ = false;
  Against against_ = Against::last_change;
  std::optional<std::size_t> pinned_;
  /// What the bases depend on.
  std::tuple<const Step*, std::size_t, Against, std::optional<std::size_t>, std::optional<std::size_t>, session::Phase>
      basis_;
  std::map<RegionId, Base> bases_;
};

}  // namespace warpstep::ui
