// The choice of what buffers are compared with, and each buffer's base under that choice.
#pragma once

#include "core/session/run_view.h"

namespace warpstep::session {

/// The version that is subtracted from a buffer. All its text is prose, but for the label.
struct Base {
  std::shared_ptr<const Contents> contents;  ///< Null when there is none, which `note` explains.
  std::string label;                         ///< "minus step 7"
  std::string where;                         ///< "At step 7"
  std::string note;
};

class DifferenceBase {
 public:
  enum class Against : std::uint8_t { last_change, pinned_step, program };

  /// For a new run. The pinned step is dropped, since it may now be another.
  void restart();
  void pin(const RunView& run);
  void choose_program(RunView& run, std::size_t index);
  void choose_next(RunView& run);
  void choose(Against against) { against_ = against; }

  Against against(const RunView& run) const {
    return against_ == Against::program && !run.comparison.chosen() ? Against::last_change : against_;
  }
  std::optional<std::size_t> pinned() const { return pinned_; }
  /// Of a buffer of the run's step. Valid until the next call.
  const Base& base_of(const RunView& run, const Region& buffer);

  bool is_on = false;

 private:
  Base in_own_run(const RunView& run, const Region& buffer) const;

  Against against_ = Against::last_change;
  std::optional<std::size_t> pinned_;
  /// What the bases depend on.
  std::tuple<const Step*, std::size_t, Against, std::optional<std::size_t>, std::optional<std::size_t>, Phase> basis_;
  std::map<RegionId, Base> bases_;
};

}  // namespace warpstep::session
