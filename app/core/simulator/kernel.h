// A kernel decoded once into operations that each run a whole warp.
#pragma once

#include <array>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "core/model/computation.h"
#include "core/ptx/authors.h"
#include "core/simulator/memory.h"

namespace warpstep::simulator {

/// Generic addresses of the spaces that are not in the memory map. No host pointer lies this high.
namespace window {
constexpr std::uint64_t size = std::uint64_t{1} << 32U;
constexpr DeviceAddress shared = 0x0100'0000'0000'0000;
constexpr DeviceAddress local = shared + size;
constexpr DeviceAddress param = local + size;
constexpr DeviceAddress code = param + size;    ///< A function's address is this plus its position in the module.
constexpr DeviceAddress statics = code + size;  ///< Free for a memory map to put a module's own variables in.
constexpr DeviceAddress grid = statics + size;  ///< The barrier of a cooperative launch.
constexpr DeviceAddress heap = grid + size;     ///< From here up is free for what `malloc` in a kernel gives.

/// Each shared variable lies in the middle of a span this large, so that a stray index never reaches its neighbour.
constexpr std::uint32_t shared_span = 4U << 20U;

/// Where the variable of this place in Kernel::shared starts.
constexpr DeviceAddress shared_start(std::size_t index) { return shared + index * shared_span + shared_span / 2; }
/// The other way round, for any address in the span. One outside the window gives a place that no variable has.
constexpr std::uint64_t shared_index(DeviceAddress address) { return (address - shared) / shared_span; }
/// Whether an address is in memory that all threads share.
constexpr bool is_global(DeviceAddress address) { return address < shared || address >= statics; }
}  // namespace window

/// Registers, literals and special registers all live as 32-lane arrays, so an operation treats them alike.
enum class Bank : std::uint8_t { registers, constants, specials };

/// Where an operand's lanes are. A lane is eight bytes if `wide`, otherwise four, whatever the operand's type.
struct Slot {
  std::uint32_t word = 0;  ///< The offset in its bank, in units of four bytes.
  Bank bank = Bank::constants;
  bool wide = false;
  bool negated = false;  ///< For a predicate.
  bool is_result = false;
  bool is_predicate = false;
};

// clang-format off
enum class Special : std::uint8_t {
  tid_x, tid_y, tid_z, ntid_x, ntid_y, ntid_z, ctaid_x, ctaid_y, ctaid_z, nctaid_x, nctaid_y, nctaid_z,
  warpid, dynamic_shared_size, total_shared_size, smid, nsmid, grid_barrier_high, grid_barrier_low, count
};
// clang-format on

/// What the scheduler does with an operation. Only `none` runs without it. A `poll` may be waiting for another thread.
enum class Control : std::uint8_t {
  none,
  poll,
  branch,
  call,
  ret,
  exit,
  barrier,
  collective,
  matrix,  ///< The whole warp carries it out together; see whole_warp.h.
  phase,   ///< A wait for an mbarrier; see mbarriers.h.
  trap,
  unsupported
};

/// How a never-written value passes from an operation's sources to its results; see unset.h.
enum class Flow : std::uint8_t {
  computes,
  copies,
  rearranges,
  own,    ///< The handler sees to it. This is a load, a store or an atomic operation, with its address in slot 0.
  apart,  ///< The handler sees to it, and its slots mean what it likes.
};

/// How a load or a store takes part in synchronisation (8 Memory Consistency Model).
enum class Strength : std::uint8_t { plain, volatile_access, atomic };

/// The threads that a fence or a strong access is meant for (8.5 Scope). A launch runs on one device.
enum class Scope : std::uint8_t { block, device };

using ptx::Author;

/// What a load or a store has in slot `anchor_slot`, to tell which array its address is meant to be in.
enum class Anchor : std::uint8_t {
  none,
  row,      ///< The start of the row of Op::matrix that it indexes.
  pointer,  ///< The pointer that its address was computed from.
};
constexpr std::size_t anchor_slot = 5;

struct Warp;
struct Op;
using Handler = void (*)(Warp& warp, const Op& op, LaneMask lanes);

/// Bits in, bits out. Bits above the width of the instruction's type are ignored in the arguments, and mean nothing in
/// the result. Only cas uses `c`.
using AtomicUpdate = std::uint64_t (*)(std::uint64_t old, std::uint64_t b, std::uint64_t c);

/// .rn, .rz, .rm and .rp. WebAssembly cannot set the processor's direction, so each handler rounds by itself.
enum class Rounding : std::uint8_t { nearest, towards_zero, down, up };

/// What may be wrong with a result; see probes.h.
enum class Doubt : std::uint8_t { overflow, narrowing, out_of_range, fraction, zero_divisor, not_finite };

/// A number that an operation reads or writes.
struct Term {
  NumberKind kind = NumberKind::integer;
  std::uint8_t size = 0;
  std::uint8_t slot = 0;
  bool is_pair = false;                   ///< The register holds two narrow floats.
  std::optional<std::uint32_t> argument;  ///< For a call's argument, which has no slot: its offset in the frame.
};

/// What a probe knows of its operation. A call of a math function counts as one, at the load of its result.
struct Concern {
  Doubt doubt = Doubt::overflow;
  std::string_view operation;
  std::vector<Term> operands;
  Term result;
  bool is_widened = false;
};

struct Formula;
struct MatrixPlan;
struct Sieve;

/// Those for which an operation's slots have no room. Its flow is Flow::apart.
struct Operands {
  std::vector<Slot> sources;
  std::vector<Slot> results;
  std::shared_ptr<const MatrixPlan> plan;  ///< Under Control::matrix.
};

struct Op {
  Handler run = nullptr;
  Handler probe = nullptr;  ///< Runs after it, in a launch whose values are watched.
  const Concern* concern = nullptr;
  const Formula* formula = nullptr;       ///< Its sources start at slot 1, or for a comparison at slot 2.
  const Sieve* sieve = nullptr;           ///< For a probe of integers.
  Handler general = nullptr;              ///< For a load or a store: the handler that can meet every case.
  std::array<AtomicUpdate, 2> updates{};  ///< What an atomic leaves in global memory, and in shared memory.
  Control control = Control::none;
  bool guarded = false;
  Slot guard;
  std::array<Slot, 6> slots;

  Rounding rounding = Rounding::nearest;
  bool flush_subnormals = false;
  bool saturate = false;
  std::uint8_t variant = 0;  ///< Its meaning is the handler's own.
  std::uint8_t count = 1;    ///< The length of a vector operand.
  std::uint8_t size = 0;     ///< Of each element that a load, a store or an atomic operation moves.

  ptx::StateSpace space = ptx::StateSpace::generic;
  bool in_frame = false;     ///< Whether `offset` counts from the start of the frame's local memory.
  std::uint64_t offset = 0;  ///< Added to an address.
  std::uint32_t target = 0;  ///< An index into Routine::ops for a branch, and into Routine::calls for a call.

  Flow flow = Flow::computes;
  std::uint8_t sources = 0;  ///< A bit for each slot that is a register, by whether it is read or written.
  std::uint8_t results = 0;
  Strength strength = Strength::plain;
  Scope scope = Scope::device;
  bool releases = false;  ///< These two are for a fence or a strong access (8.8 Release and Acquire Patterns).
  bool acquires = false;
  bool is_signal = false;       ///< A write of the kind that sets a flag or frees a lock.
  bool is_noncoherent = false;  ///< A load through the read-only cache.
  bool may_wait = true;         ///< False for a poll whose value decides no branch.
  Anchor anchor = Anchor::none;
  bool reads_clock = false;
  Author author = Author::learner;
  const ptx::LocalArray* local_array = nullptr;  ///< The one that a load or a store indexes, if that is known.
  const ptx::Variable* extern_array = nullptr;   ///< Likewise, under Kernel::has_extern_aliases.
  const DeviceVariable* matrix = nullptr;        ///< The shared or local array of arrays, under Anchor::row.
  std::uint32_t pc = 0;
  const ptx::Instruction* source = nullptr;
  const Operands* operands = nullptr;

  bool is_trusted() const { return author == Author::trusted_library; }
  /// These visit each register among `slots` and `operands`.
  void for_each_source(const auto& visit) const { for_each_register(sources, &Operands::sources, visit); }
  void for_each_result(const auto& visit) const { for_each_register(results, &Operands::results, visit); }
  void for_each_register(std::uint8_t which, std::vector<Slot> Operands::*more, const auto& visit) const {
    for_each_lane(which, [&](std::uint32_t slot) { visit(slots[slot]); });
    if (operands == nullptr) return;
    for (const Slot slot : operands->*more) {
      if (slot.bank == Bank::registers) visit(slot);
    }
  }
};

/// A parameter or a result: in a frame's local memory, or for a kernel in the parameter block.
struct Extent {
  std::uint32_t offset = 0;
  std::uint32_t size = 0;
};

struct Routine;

struct CallSite {
  const Routine* callee = nullptr;  ///< Null for a call through the pointer in slot 0.
  std::vector<Extent> arguments;
  std::vector<Extent> results;
};

/// From one operation up to the next at which a path may stop: one that needs the scheduler, or a branch's target.
struct Segment {
  std::uint32_t first_op = 0;  ///< Into ShortForm::ops.
  std::uint32_t end_op = 0;
  std::uint32_t end_pc = 0;
  /// These are of the operation at `end_pc`.
  std::uint32_t target = 0;
  Slot guard;
  bool guarded = false;
  Control control = Control::none;
};

/// See simplify.cpp.
struct ShortForm {
  std::vector<Op> ops;
  std::vector<Segment> segments;  ///< For each operation of the full form. Empty when there is no short one.
  std::vector<std::uint32_t> left_out;
};

struct Routine {
  const ptx::Function* function = nullptr;
  std::vector<Op> ops;
  ShortForm short_form;
  std::deque<Concern> concerns;
  std::deque<Operands> operands;
  std::vector<CallSite> calls;
  std::vector<Extent> parameters;
  std::vector<Extent> results;

  std::vector<Slot> registers;        ///< As in ptx::Function, and last a scratch one for the sink `_`.
  std::vector<Slot> unset_registers;  ///< Those that some path reads before it writes them.
  bool has_locals = false;
  std::uint32_t depot = 0;  ///< Where in the frame its local variables start.
  std::uint32_t depot_size = 0;
  std::uint32_t register_words = 0;
  std::uint32_t local_size = 0;
  std::uint32_t alignment = 16;  ///< Of its frame.
};

/// Where a module's global and constant variables are.
using SymbolAddresses = std::map<std::string, DeviceAddress, std::less<>>;

struct SharedVariable {
  const ptx::Variable* declared = nullptr;
  std::uint32_t offset = 0;  ///< Where hardware, which leaves no gaps, would put it.
};

/// What another folder has made of a kernel, once and for all threads.
struct Translation {
  std::once_flag once;
  std::shared_ptr<const void> code;
};

/// Refers to its module, which must outlive it.
struct Kernel {
  const ptx::Module* module = nullptr;
  std::deque<Routine> routines;  ///< The entry first, then all that it can call.
  std::map<DeviceAddress, const Routine*> by_address;
  Rows constants;
  std::vector<SharedVariable> shared;         ///< One for each span, in order.
  std::vector<AddressRange> constant_memory;  ///< The module's `.const` variables.
  std::vector<AddressRange> named_constants;  ///< Those of them that the kernel's code names.
  bool has_local_arrays = false;
  bool uses_grid_barrier = false;
  bool uses_block_index = false;
  std::uint32_t specials = 0;  ///< A bit for each Special that it reads.
  bool prints = false;
  bool reads_clock = false;
  bool has_extern_aliases = false;       ///< It has several `extern __shared__` arrays.
  std::uint32_t static_shared_size = 0;  ///< Dynamic shared memory starts here.
  std::uint32_t parameter_size = 0;
  std::unique_ptr<Translation> lockstep = std::make_unique<Translation>();

  const Routine& entry() const { return routines.front(); }
};

/// An instruction that cannot be decoded becomes Control::unsupported, which matters only if a lane reaches it.
Kernel decode_kernel(const ptx::Module& module, const ptx::Function& entry, const SymbolAddresses& symbols);

/// 0 when the module has no such function.
DeviceAddress function_address(const ptx::Module& module, std::string_view name);

}  // namespace warpstep::simulator
