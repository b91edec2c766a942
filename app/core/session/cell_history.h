// Who wrote a cell: the host, a copy, a fill, or a kernel's thread. Where it was copied, the story goes on with the
// cell that it was copied from.
#pragma once

#include <list>

#include "core/model/program.h"
#include "core/replay/cell_use.h"
#include "core/replay/regions.h"
#include "core/session/session.h"

namespace warpstep::session {

struct CellEvent {
  enum class Kind : std::uint8_t {
    made,            ///< The buffer came to be.
    host,            ///< The host's code changed it.
    call,            ///< A copy or a fill.
    thread,          ///< `write` says which.
    unknown_thread,  ///< A launch wrote to the buffer, and cannot be replayed.
    more,            ///< Earlier writes or launches that are not listed: `count` of them.
  };

  Kind kind = Kind::made;
  std::size_t step = 0;
  SourceLocation line;
  std::optional<std::uint64_t> bits;  ///< What the cell then held, if that is known.
  std::string call;
  std::shared_ptr<const Launch> launch;
  std::shared_ptr<const replay::Regions> regions;  ///< That launch's.
  replay::Write write;
  std::uint64_t count = 0;
};

struct CellStory {
  Region region;  ///< As it was.

  std::uint64_t offset = 0;
  std::vector<CellEvent> events;                 ///< The last first.
  std::shared_ptr<const replay::Regions> owner;  ///< Of the region's type, when that is a kernel's.
};

struct CellQuestion {
  RegionId region = 0;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  std::size_t step = 0;
  /// Launches count up to the last whose results had arrived by `step`, or up to this one if it is set.
  std::uint32_t last_launch = 0;
  /// For a cell of that launch's shared memory, as in replay::Cell.
  std::optional<std::uint64_t> block;
  std::uint64_t until = UINT64_MAX;

  bool operator==(const CellQuestion&) const = default;
};

/// For one thread and one run. It keeps the launches that it has lately replayed.
class CellHistory {
 public:
  explicit CellHistory(std::shared_ptr<const Program> program) : program_(std::move(program)) {}

  /// The cell's own story comes first. `on_part` gets what is known each time a launch has been replayed. Throws
  /// replay::Stopped.
  std::vector<CellStory> tell(const Steps& steps, const CellQuestion& question, const std::stop_token& stop,
                              const std::function<void(std::vector<CellStory>)>& on_part = {});

 private:
  struct Opened {
    Opened(const std::shared_ptr<const replay::Replay>& replay, const Steps& steps, std::size_t step)
        : blocks(replay), regions(std::make_shared<const replay::Regions>(replay, steps, step)) {}

    replay::Blocks blocks;
    std::shared_ptr<const replay::Regions> regions;
  };

  Opened& open(const Steps& steps, std::size_t step, const std::shared_ptr<const Launch>& launch);
  void add_writes(CellStory& story, const Steps& steps, std::size_t step, const std::shared_ptr<const Launch>& launch,
                  const replay::Cell& cell, const std::stop_token& stop);

  std::shared_ptr<const Program> program_;
  std::list<Opened> recent_;
};

}  // namespace warpstep::session
