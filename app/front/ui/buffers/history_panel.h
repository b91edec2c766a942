// "Who wrote this cell?": a cell's history, the last first. Clicking an entry goes to that moment.
#pragma once

#include "core/figures/cell_overlay.h"
#include "core/replay/stepping.h"
#include "core/session/cell_history.h"
#include "front/ui/kit/prose.h"
#include "front/ui/state/run_view.h"

namespace warpstep::ui {

/// A place to go to: a step of the host, or a moment inside a launch that was made in that step.
struct Jump {
  std::size_t step = 0;
  std::shared_ptr<const Launch> launch;
  replay::Seek seek;
  std::uint32_t lane = 0;
};

class HistoryPanel {
 public:
  explicit HistoryPanel(session::TaskPool& background);

  void open(const RunView& scene, const session::CellQuestion& question, const Type& type);
  void close();
  bool is_open() const { return asked_.has_value(); }

  /// It must be open. It takes Up, Down, Enter and Escape.
  std::optional<Jump> draw(const Painter& painter, Rect area, const RunView& scene);
  /// The selected entry's write, if it was made in this launch.
  const replay::Write* write_in(const Launch& launch) const {
    return lit_ != nullptr && lit_->launch.get() == &launch ? &lit_->write : nullptr;
  }
  /// The cell itself, and what the selected entry's thread read.
  void add_lights(std::map<RegionId, CellOverlay>& overlays, const Theme& theme) const;

 private:
  struct Asked {
    std::shared_ptr<const session::State> state;
    session::CellQuestion question;

    bool operator==(const Asked&) const = default;
  };
  using Stories = session::LatestTask<Asked, std::vector<session::CellStory>>;

  /// Returns whether it was chosen.
  bool draw_event(Column& outer, const RunView& scene, const session::CellStory& story, const session::CellEvent& event,
                  std::size_t number);

  std::optional<Asked> asked_;
  Type type_;
  std::shared_ptr<const std::vector<AddressRange>> cell_;
  std::shared_ptr<const Stories::Reply> reply_;
  std::optional<std::size_t> selected_;
  const session::CellEvent* lit_ = nullptr;  ///< In `reply_`.
  std::pair<float, float> selected_span_;

  /// For the inquiry's thread alone.
  std::pair<std::shared_ptr<const Program>, std::optional<session::CellHistory>> historian_;
  Stories stories_;
};

}  // namespace warpstep::ui
