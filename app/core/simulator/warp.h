// The state of one running warp, and typed access to its operands.
#pragma once

#include <cstring>
#include <memory>
#include <type_traits>

#include "core/simulator/grid.h"
#include "core/simulator/vectors.h"

namespace warpstep::simulator {

/// One call of a routine, shared by the lanes that made it together.
struct Frame {
  const Routine* routine = nullptr;
  CallPath* call_path = nullptr;
  std::shared_ptr<Frame> caller;
  std::uint32_t call_pc = 0;
  std::uint32_t local_base = 0;
  std::uint32_t local_end = 0;  ///< With what `alloca` has taken.
  std::uint32_t depth = 0;
  std::uint32_t recursions = 0;       ///< The recursive calls that led here.
  std::uint32_t recursion_bytes = 0;  ///< The least that their frames take on a GPU.
  Rows registers;
  bool runs_short_form = false;
  UnsetRegisters unset;
};

enum class Wait : std::uint8_t { none, barrier, collective, matrix, phase };

/// Lanes that are at the same instruction of the same frame.
struct Path {
  LaneMask lanes = 0;
  std::uint32_t pc = 0;
  std::shared_ptr<Frame> frame;
  Wait wait = Wait::none;
  bool yielded = false;  ///< It spins, or has had a long turn, so the others go first.
};

/// What an instruction that may be waiting for another thread saw the last time.
struct Poll {
  const Op* op = nullptr;
  LaneMask lanes = 0;
  DeviceAddress address = 0;
  std::uint64_t value = 0;

  bool operator==(const Poll&) const = default;
};

struct Block;

/// Thrown through the operation that ends a launch early, once the outcome says why.
struct LaunchEnded {};

struct Warp {
  Grid* grid = nullptr;
  Block* block = nullptr;
  std::uint32_t index = 0;
  LaneMask present = 0;  ///< The lanes that have a thread.
  LaneMask live = 0;
  std::vector<Path> paths;
  std::vector<std::shared_ptr<Frame>> recent_frames;  ///< For each depth. One that nothing else holds is used again.
  Frame* frame = nullptr;                             ///< That of the running path.
  std::array<std::uint32_t*, 3> banks{};
  alignas(row_alignment) std::array<Lanes<std::uint32_t>, static_cast<std::size_t>(Special::count)> specials{};
  Bytes local;  ///< `local_stride` bytes for each lane, and then as many of shadow.
  std::uint32_t local_stride = 0;
  Buffer local_view{.range = {window::local}, .storage = Storage::local};
  LaneMask carry = 0;
  LaneMask fused = 0;                  ///< The lanes that have a sum which fusing would change,
  LaneMask fused_stored = 0;           ///< and those of them that have stored a result since.
  Lanes<std::uint64_t> exchange{};     ///< What each lane brought to a shuffle or a vote.
  Lanes<LaneMask> exchange_members{};  ///< And the mask that it gave.
  Lanes<Unset> exchange_unset{};
  std::array<Poll, 4> polls;
  bool spun = false;  ///< The last poll saw nothing new.

  void enter(Frame& running) {
    frame = &running;
    banks[static_cast<std::size_t>(Bank::registers)] = running.registers.data();
  }
  std::uint8_t* local_at(std::uint32_t lane, std::uint64_t offset) {
    return local.data() + std::size_t{lane} * local_stride + offset;
  }
  std::uint8_t* local_shadow_at(std::uint32_t lane, std::uint64_t offset) { return local_at(warp_size + lane, offset); }
  /// Lane 0's local memory, up to the end of the running frame.
  const Buffer& local_buffer() {
    local_view.range.size = frame->local_end;
    local_view.bytes = local_at(0, 0);
    local_view.shadow = local_shadow_at(0, 0);
    return local_view;
  }
  std::uint32_t* words(Slot slot) const { return banks[static_cast<std::size_t>(slot.bank)] + slot.word; }
  Site site(const Op& op) const { return frame->call_path->first + op.pc; }
  bool is_trusted(const Op& op) const { return op.is_trusted() || frame->call_path->is_trusted; }

  inline Actor actor(const Op& op, LaneMask lanes) const;  ///< In block.h.
  ThreadAt describe(const Op& op, std::uint32_t lane) const;
  [[noreturn]] void end_launch(const Op& op, LaneMask lanes, End end, std::string detail = {}) const;
};

/// The unsigned integer as large as T.
template <class T>
using BitsOf = std::conditional_t<
    sizeof(T) == 8, std::uint64_t,
    std::conditional_t<sizeof(T) == 4, std::uint32_t, std::conditional_t<sizeof(T) == 2, std::uint16_t, std::uint8_t>>>;

template <class T>
T from_bits(std::uint64_t bits) {
  if constexpr (std::is_same_v<T, bool>) {
    return bits != 0;
  } else {
    return std::bit_cast<T>(static_cast<BitsOf<T>>(bits));
  }
}

/// Signed integers are extended, as a load or a conversion into a wider register requires (9.4.1).
template <class T>
std::uint64_t to_bits(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::bit_cast<BitsOf<T>>(value);
  } else {
    return static_cast<std::uint64_t>(value);
  }
}

/// What a lane of a slot is kept in, if the slot is as wide as T needs.
template <class T>
using WordOf = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;

template <class Word>
constexpr std::size_t words_in = sizeof(Word) == 8 ? 2 : 1;

/// One lane of such a slot.
template <class T>
T lane_of(const std::uint32_t* words, std::size_t lane) {
  WordOf<T> word;
  std::memcpy(&word, words + lane * words_in<WordOf<T>>, sizeof word);
  if constexpr (std::is_same_v<T, bool>) {
    return word != 0;
  } else {
    return std::bit_cast<T>(static_cast<BitsOf<T>>(word));
  }
}

template <class T>
Lanes<T> read(const Warp& warp, Slot slot) {
  Lanes<T> values;
  const std::uint32_t* words = warp.words(slot);
  if (slot.wide) {
    for (std::uint32_t lane = 0; lane < warp_size; ++lane)
      values[lane] = from_bits<T>(lane_of<std::uint64_t>(words, lane));
  } else {
    for (std::uint32_t lane = 0; lane < warp_size; ++lane) values[lane] = from_bits<T>(words[lane]);
  }
  if constexpr (std::is_same_v<T, bool>) {
    for (bool& value : values) value = value != slot.negated;
  }
  return values;
}

template <class Stored, class T>
void write_as(std::uint32_t* words, const Lanes<T>& values, LaneMask lanes) {
  const auto put = [&](const auto& value_of) {
    for (std::size_t lane = 0; lane < warp_size; ++lane) {
      const Stored value = value_of(lane);
      std::memcpy(words + lane * words_in<Stored>, &value, sizeof value);
    }
  };
  const auto fresh = [&](std::size_t lane) { return static_cast<Stored>(to_bits(values[lane])); };
  if (lanes == all_lanes) return put(fresh);
  put([&](std::size_t lane) {
    const auto filter = lane_filter<Stored>(lanes, lane);
    return (fresh(lane) & filter) | (lane_of<Stored>(words, lane) & ~filter);
  });
}

template <class T>
void write(Warp& warp, Slot slot, const Lanes<T>& values, LaneMask lanes) {
  if (slot.wide) {
    write_as<std::uint64_t>(warp.words(slot), values, lanes);
  } else {
    write_as<std::uint32_t>(warp.words(slot), values, lanes);
  }
}

/// The lanes in which a predicate holds.
inline LaneMask read_mask(const Warp& warp, Slot slot) {
  const LaneMask zeros = zero_lanes(warp.words(slot));
  return slot.negated ? zeros : ~zeros;
}

template <Handler handler>
[[WARPSTEP_AVX2]] void with_avx2(Warp& warp, const Op& op, LaneMask lanes) {
  handler(warp, op, lanes);
}

/// The copy of `handler` that suits this processor.
template <Handler handler>
Handler best_copy() {
  if constexpr (may_have_avx2) {
    if (has_avx2()) return with_avx2<handler>;
  }
  return handler;
}

}  // namespace warpstep::simulator
