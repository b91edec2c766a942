// Data races: two threads use the same bytes, at least one writes, and nothing orders them.
//
// Each cell of memory remembers its last write and two reads: the last, and one by a thread as far from that as there
// has been. Since accesses are compared by what orders them, a race is found whichever way the run happened to go.
// Two idioms are let pass: threads that all write the same value, and a look at a cell before an atomic update of it.
#pragma once

#include <map>

#include "checks/ordering.h"

namespace warpstep::checks {

class Races : public simulator::Observer {
 public:
  explicit Races(Dim3 block);

  void on_block_start(simulator::BlockId block) override { ordering_.start_block(block); }
  void on_barrier(simulator::BlockId block) override { ordering_.barrier(block); }
  void on_warp_sync(const simulator::Actor& actor, bool is_whole) override { ordering_.warp_sync(actor, is_whole); }
  void on_fence(const simulator::Actor& actor) override { ordering_.fence(actor); }
  void on_access(const simulator::WarpAccess& access) override;

  /// One for each pair of instructions, in the order in which they were first seen.
  std::vector<Race> found() const;
  /// False when the launch outgrew what a cell can remember, or the memory allowed for cells.
  bool is_complete() const { return is_complete_; }

 private:
  /// An access in eight bytes. An `instruction` of 0 is none.
  struct Record {
    std::uint64_t thread : 30;  ///< The block's number, then the thread's within it.
    std::uint64_t clock : 21;
    std::uint64_t instruction : 12;
    std::uint64_t is_unanimous : 1;  ///< Several threads wrote this same value.
  };

  /// The cells of 4 KiB of memory. They are as wide as the narrowest access so far, and a list is empty until used.
  struct Page {
    std::uint32_t shift = 0;
    std::uint32_t bytes = 0;
    std::uint32_t reads_seen = 0;
    std::vector<Record> writes;
    std::vector<Record> reads;
    std::vector<Record> far_reads;
  };

  struct Cells {
    std::vector<Page> pages;
    bool is_written = false;
  };

  /// Whether a store to global memory has only ever put one value into cells that its warp had just tested.
  struct Marks {
    std::optional<std::uint64_t> value;
    Address first_cell = 0;
    bool has_other_cells = false;
    bool is_ruled_out = false;

    void note(const simulator::WarpAccess& access, std::uint32_t lane, bool was_tested);
    bool holds() const { return has_other_cells && !is_ruled_out; }
  };

  struct Instruction {
    simulator::Site site = 0;
    simulator::Strength strength = simulator::Strength::plain;
    AccessKind access = AccessKind::read;
    bool is_trusted = false;
    bool collides = false;
    Marks marks;
    bool peeks = false;  ///< Its warp went on to update the cell atomically.
  };

  struct Pair {
    Race race;
    std::uint32_t first = 0;
    std::uint32_t second = 0;
  };

  class Visit;

  /// 0 when there are too many.
  std::uint32_t instruction_of(const simulator::WarpAccess& access);
  /// False when the memory for cells is used up.
  bool provide(std::vector<Record>& list, const Page& page);
  void narrow(Page& page, std::uint32_t shift);

  std::uint32_t thread_bits_;
  Ordering ordering_;
  std::map<std::pair<std::uint32_t, Address>, Cells> buffers_;  ///< A shared one goes by its block's seat too.
  std::vector<Instruction> instructions_{1};
  std::vector<std::uint16_t> instruction_at_;
  std::vector<Pair> pairs_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::size_t> pair_index_;
  std::uint64_t cell_count_ = 0;
  bool is_complete_ = true;
};

}  // namespace warpstep::checks
