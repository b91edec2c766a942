// Debug PTX copies every value about and works out every address afresh. Where nobody steps, a shorter form runs.
//
// The short form keeps the routine's branches, its accesses to memory and its count of instructions, so warps take the
// same turns and observers see the same events. It only leaves out operations that compute a register from others that
// are each written once. Running those again therefore brings a frame back to what the full form would have left.
#include "core/simulator/decoder.h"

#include <algorithm>
#include <set>

#include "core/simulator/instructions/lanewise.h"

namespace warpstep::simulator {
namespace {

/// Whether its one result depends on nothing but the same lane's sources.
bool is_pure(const Op& op) {
  static const std::set<std::string_view> opcodes = {"abs", "add", "and", "cvt", "cvta", "div", "fma", "mad",
                                                     "max", "min", "mov", "mul", "neg",  "not", "or",  "rem",
                                                     "shl", "shr", "sub", "xor", "selp", "setp"};
  return op.control == Control::none && !op.guarded && op.rounding == Rounding::nearest && !op.reads_clock &&
         std::has_single_bit(op.results) && opcodes.contains(op.source->opcode) && !op.source->has("cc");
}

bool is_form(const Op& op, std::string_view opcode, std::initializer_list<std::string_view> modifiers) {
  return op.source->opcode == opcode && std::ranges::equal(op.source->modifiers, modifiers);
}

Slot as_source(Slot slot) {
  slot.is_result = false;
  return slot;
}

/// `base + (index << variant)`, from a cvt, a shl and an add. It is how `array[index]` is compiled.
template <class Index>
void element_address(Warp& warp, const Op& op, LaneMask lanes) {
  const U32* bases = warp.words(op.slots[1]);
  const U32* indices = warp.words(op.slots[2]);
  const U64 shift = op.variant;
  write_as<U64>(warp.words(op.slots[0]), each_lane([&](U32 lane) {
                  return lane_of<U64>(bases, lane) + (static_cast<U64>(lane_of<Index>(indices, lane)) << shift);
                }),
                lanes);
}

class Simplifier {
 public:
  Simplifier(Layout& layout, const Routine& routine)
      : layout_(layout), ops_(routine.ops), registers_(routine.register_words / warp_size) {}

  ShortForm run() {
    survey();
    for (Op& op : ops_) {
      if (is_joined_[op.pc]) available_.clear();
      rewrite(op);
    }
    return gather(find_needed());
  }

 private:
  struct Register {
    std::uint32_t writes = 0;
    bool is_read_early = false;   ///< Above its write.
    const Op* made_by = nullptr;  ///< If that could be left out.
    std::optional<Slot> equal;    ///< What to read in its place.
    bool is_needed = false;
  };

  Register& at(Slot slot) { return registers_[slot.word / warp_size]; }

  /// Whether it still holds what it did at any operation that has come before on every way here.
  bool is_steady(Slot slot) {
    return slot.bank != Bank::registers || (at(slot).writes == 1 && !at(slot).is_read_early);
  }

  const Op* maker(Slot slot) { return slot.bank == Bank::registers ? at(slot).made_by : nullptr; }

  static void for_each_source(auto& op, const auto& visit) {
    if (op.guarded && op.guard.bank == Bank::registers) visit(op.guard);
    for (auto& slot : op.slots) {
      if (slot.bank == Bank::registers && !slot.is_result) visit(slot);
    }
  }

  /// With Op::operands, which both forms share, so that they cannot be rewritten.
  static void for_each_read(const Op& op, const auto& visit) {
    for_each_source(op, visit);
    op.for_each_register(0, &Operands::sources, visit);
  }

  void survey() {
    is_target_.resize(ops_.size() + 1);
    is_joined_.resize(ops_.size() + 1);
    for (const Op& op : ops_) {
      for_each_read(op, [&](Slot slot) { at(slot).is_read_early |= at(slot).writes == 0; });
      op.for_each_result([&](Slot slot) { at(slot).writes += op.guarded ? 2 : 1; });
      if (op.control != Control::branch) continue;
      is_target_[op.target] = true;
      if (op.target != op.pc + 1) is_joined_[op.target] = true;
    }
  }

  void rewrite(Op& op) {
    // The scheduler runs the others from the full form, so their operands stay.
    if (op.control != Control::none && op.control != Control::branch) return;
    for_each_source(op, [&](Slot& slot) {
      const std::optional<Slot> equal = at(slot).equal;
      if (!equal) return;
      slot.word = equal->word;
      slot.bank = equal->bank;
    });
    skip_negation(op);
    if (!is_pure(op)) return;
    bool has_steady_sources = true;
    for_each_source(op, [&](Slot slot) { has_steady_sources &= is_steady(slot); });
    const Slot result = op.slots[first_lane(op.results)];
    const bool is_optional = has_steady_sources && is_steady(result);
    if (is_optional) at(result).equal = find_equal(op, result);
    if (is_optional) at(result).made_by = &op;
    fuse_address(op);
  }

  void skip_negation(Op& op) {
    const Op* negation = op.guarded ? maker(op.guard) : nullptr;
    if (negation == nullptr || !is_form(*negation, "not", {"pred"}) || negation->slots[1].negated) return;
    const bool negated = !op.guard.negated;
    op.guard = negation->slots[1];
    op.guard.negated = negated;
  }

  /// It is as wide as `result`, since handlers are chosen by their operands' widths.
  std::optional<Slot> find_equal(const Op& op, Slot result) {
    if (!op.in_frame && op.probe == nullptr &&
        std::ranges::all_of(op.slots, [](Slot slot) { return slot.is_result || slot.bank == Bank::constants; }))
      return fold(op, result);
    const Slot source = op.slots[1];
    if (op.flow == Flow::copies && source.wide == result.wide && !source.negated) return source;
    Recipe recipe{op.source->spelling(), op.offset, op.in_frame, result.wide, op.probe != nullptr};
    for (const Slot slot : op.slots) {
      if (!slot.is_result) recipe.sources.emplace_back(slot.bank, slot.word, slot.negated);
    }
    const auto [earlier, is_new] = available_.try_emplace(std::move(recipe), as_source(result));
    return is_new ? std::nullopt : std::optional(earlier->second);
  }

  Slot fold(Op op, Slot result) {
    alignas(row_alignment) Lanes<U64> room{};
    Slot& place = op.slots[first_lane(op.results)];
    place.word = 0;
    scratch_.banks = {reinterpret_cast<U32*>(room.data()), layout_.kernel.constants.data()};
    op.run(scratch_, op, all_lanes);
    place.negated = false;
    return layout_.constant(read<U64>(scratch_, place), result.wide);
  }

  void fuse_address(Op& op) {
    if (!is_form(op, "add", {"s64"}) || op.probe != nullptr || !op.slots[0].wide || !op.slots[1].wide) return;
    const Op* shift = maker(op.slots[2]);
    if (shift == nullptr || !is_form(*shift, "shl", {"b64"}) || shift->slots[2].bank != Bank::constants) return;
    const Op* extension = maker(shift->slots[1]);
    const ptx::Operand& amount = shift->source->operands[2];
    if (extension == nullptr || extension->slots[1].wide || !extension->slots[0].wide || !shift->slots[0].wide ||
        amount.kind != ptx::OperandKind::integer || amount.value >= 64)
      return;
    const bool is_signed = is_form(*extension, "cvt", {"s64", "s32"});
    if (!is_signed && !is_form(*extension, "cvt", {"u64", "u32"})) return;
    op.run = is_signed ? best_copy<element_address<S32>>() : best_copy<element_address<U32>>();
    op.slots[2] = extension->slots[1];
    op.variant = amount.value;
  }

  std::vector<bool> find_needed() {
    std::vector<bool> is_needed(ops_.size());
    for (std::size_t pc = ops_.size(); pc-- > 0;) {
      const Op& op = ops_[pc];
      const Register* result = std::has_single_bit(op.results) ? &at(op.slots[first_lane(op.results)]) : nullptr;
      is_needed[pc] = result == nullptr || result->made_by != &op || result->is_needed;
      if (is_needed[pc]) for_each_read(op, [&](Slot slot) { at(slot).is_needed = true; });
    }
    return is_needed;
  }

  ShortForm gather(const std::vector<bool>& is_needed) {
    ShortForm form;
    form.segments.resize(ops_.size());
    std::vector<std::uint32_t> kept_before(ops_.size());
    for (const Op& op : ops_) {
      kept_before[op.pc] = form.ops.size();
      if (op.control != Control::none) continue;
      if (is_needed[op.pc]) form.ops.push_back(op);
      if (!is_needed[op.pc]) form.left_out.push_back(op.pc);
    }
    // The last operation is a return.
    for (std::uint32_t pc = ops_.size(), end = pc - 1; pc-- > 0;) {
      if (ops_[pc].control != Control::none) end = pc;
      const Op& last = ops_[end];
      form.segments[pc] = {kept_before[pc], kept_before[end], end, last.target, last.guard, last.guarded, last.control};
      if (is_target_[pc]) end = pc;
    }
    return form;
  }

  struct Recipe {
    std::string spelling;
    U64 offset = 0;
    bool in_frame = false;
    bool is_wide = false;
    bool is_probed = false;
    std::vector<std::tuple<Bank, U32, bool>> sources;
    auto operator<=>(const Recipe&) const = default;
  };

  Layout& layout_;
  std::vector<Op> ops_;
  std::vector<Register> registers_;
  std::vector<bool> is_target_;
  std::vector<bool> is_joined_;  ///< It can be reached from elsewhere than the operation above.
  std::map<Recipe, Slot> available_;
  Warp scratch_;
};

}  // namespace

void simplify(Layout& layout, Routine& routine) {
  if (routine.unset_registers.empty()) routine.short_form = Simplifier(layout, routine).run();
}

}  // namespace warpstep::simulator
