// Which cells a thread used, and which threads used a cell. Global and shared memory are both named by address.
#pragma once

#include "core/replay/blocks.h"

namespace warpstep::replay {

/// Offsets into one buffer, in order and apart.
using Runs = std::vector<AddressRange>;

struct BufferUse {
  Runs reads;
  Runs writes;
};

/// By where each buffer starts.
using Uses = std::map<Address, BufferUse>;

/// Puts runs in order, and joins those that touch.
void tidy(Runs& runs);

/// Threads in a row, within one block.
struct Threads {
  std::uint64_t block = 0;
  std::uint32_t first = 0;
  std::uint32_t count = 1;

  bool operator==(const Threads&) const = default;
};

/// Over the threads' whole run. All the functions here throw Stopped.
Uses cells_of(Blocks& blocks, Threads threads, const std::stop_token& stop);

struct Cell {
  AddressRange range;
  std::optional<std::uint64_t> block;  ///< Only this block is looked at. A cell of shared memory must have one.
  std::uint64_t until = UINT64_MAX;    ///< With a block: how many of its accesses count, as in WarpMoment.

  bool operator==(const Cell&) const = default;
};

/// The lanes of one warp that used a cell.
struct Users {
  simulator::LaneMask readers = 0;
  simulator::LaneMask writers = 0;

  bool operator==(const Users&) const = default;
};

/// By block and warp.
using UserMap = std::map<std::pair<std::uint64_t, std::uint32_t>, Users>;

UserMap threads_of(Blocks& blocks, const Cell& cell, const std::stop_token& stop);

/// One instruction of one warp wrote a cell.
struct Write {
  std::uint64_t block = 0;
  std::uint32_t warp = 0;
  simulator::LaneMask lanes = 0;
  std::uint64_t access = 0;  ///< As in Seek::By::access.
  SourceLocation line;
  bool is_atomic = false;
  std::uint64_t bits = 0;  ///< What the cell then held.
  /// What the last of the lanes read, since it last wrote with this instruction.
  Uses sources;

  /// The lanes write in order, so this one's value stays.
  std::uint32_t lane() const { return std::bit_width(lanes) - 1; }
  std::uint32_t thread() const { return warp * simulator::warp_size + lane(); }
};

struct Writes {
  std::uint64_t count = 0;    ///< One for each lane each time.
  std::vector<Write> latest;  ///< The last first.
};

Writes writes_to(Blocks& blocks, const Cell& cell, std::size_t most, const std::stop_token& stop);

}  // namespace warpstep::replay
