// The cell whose history is open, and the entry of it that is selected.
#pragma once

#include "core/base/latest_task.h"
#include "core/figures/cell_overlay.h"
#include "core/replay/stepping.h"
#include "core/session/cell_history.h"
#include "core/session/session.h"

namespace warpstep::session {

/// A place to go to: a step of the host, or a moment inside a launch that was made in that step.
struct Jump {
  std::size_t step = 0;
  std::shared_ptr<const Launch> launch;
  replay::Seek seek;
  std::uint32_t lane = 0;
};

Jump jump_to(const CellEvent& event);

class OpenHistory {
  struct Asked {
    std::shared_ptr<const State> state;
    CellQuestion question;

    bool operator==(const Asked&) const = default;
  };
  using Stories = LatestTask<Asked, std::vector<CellStory>>;

 public:
  explicit OpenHistory(TaskPool& pool);

  void open(std::shared_ptr<const State> state, const CellQuestion& question, const Type& type);
  void close();
  /// Takes in what has been found out since.
  void update() { reply_ = asked_ ? stories_.reply_to(*asked_) : nullptr; }
  bool is_open() const { return asked_.has_value(); }
  bool is_of_launch() const { return asked_->question.last_launch != 0; }
  const Type& type() const { return type_; }
  /// Null until the first part has come.
  const Stories::Reply* reply() const { return reply_.get(); }

  /// Among the entries that can be gone to.
  std::optional<std::size_t> selected;
  void move_selection(int way);
  /// The selected entry, if it is a thread's. Until one is selected, the first thread stands for it.
  const CellEvent* lit() const;
  /// Its write, if it was made in this launch.
  const replay::Write* write_in(const Launch& launch) const {
    return lit() != nullptr && lit()->launch.get() == &launch ? &lit()->write : nullptr;
  }
  /// The cell itself, and what the lit entry's thread read.
  void add_lights(std::map<RegionId, figures::CellOverlay>& overlays, const figures::Theme& theme) const;

 private:
  std::vector<const CellEvent*> entries() const;

  std::optional<Asked> asked_;
  Type type_;
  std::shared_ptr<const std::vector<AddressRange>> cell_;
  std::shared_ptr<const Stories::Reply> reply_;
  /// For the task alone.
  std::pair<std::shared_ptr<const Program>, std::optional<CellHistory>> known_;
  Stories stories_;
};

}  // namespace warpstep::session
