// From one of the simulator's operations to steps. The simulator's formulas and handlers still do the arithmetic.
#include <set>

#include "core/lockstep/draft.h"
#include "core/simulator/access.h"
#include "core/simulator/instructions/lanewise.h"

namespace warpstep::lockstep {
namespace {

using namespace simulator;
using ptx::StateSpace;

template <class Cut>
struct Resize {
  S64 operator()(U64 value) const { return static_cast<Cut>(value); }
};

template <class Cut>
const Formula* resize_formula(bool is_from_wide, bool is_to_wide) {
  if (is_from_wide) return is_to_wide ? formula_of<Resize<Cut>, U64, U64> : formula_of<Resize<Cut>, U32, U64>;
  return is_to_wide ? formula_of<Resize<Cut>, U64, U32> : formula_of<Resize<Cut>, U32, U32>;
}

bool is_integer(ptx::ScalarType type) { return type.type_class <= ptx::TypeClass::signed_integer; }
bool is_signed(ptx::ScalarType type) { return type.type_class == ptx::TypeClass::signed_integer; }

/// Whether its results depend on nothing but the same lane's sources.
bool is_lanewise(const Op& op) {
  static const std::set<std::string_view> opcodes = {
      "abs", "add",  "and",   "bfe", "bfi", "bfind", "bmsk", "brev", "clz", "cnot",  "copysign", "cos",   "cvt",
      "div", "dp2a", "dp4a",  "ex2", "fma", "fns",   "lg2",  "lop3", "mad", "mad24", "isspacep", "max",   "min",
      "mov", "mul",  "mul24", "neg", "not", "or",    "popc", "prmt", "rcp", "rem",   "rsqrt",    "sad",   "selp",
      "set", "setp", "shf",   "shl", "shr", "sin",   "slct", "sqrt", "sub", "szext", "tanh",     "testp", "xor"};
  return op.control == Control::none && op.operands == nullptr && !op.reads_clock && !op.in_frame &&
         opcodes.contains(op.source->opcode) && !op.source->has("cc");
}

class Lowering {
 public:
  Lowering(Draft& draft, const Setting& setting, const Op& op, std::vector<Step>& steps)
      : draft_(draft),
        setting_(setting),
        op_(op),
        in_(*op.source),
        call_(draft.code.calls[setting.call]),
        steps_(steps) {}

  void run() {
    static const std::set<std::string_view> hints = {"membar", "fence", "prefetch", "prefetchu"};
    if (op_.control == Control::unsupported || op_.operands != nullptr) return stop();
    if (hints.contains(in_.opcode)) return;
    if (op_.flow == Flow::own) return add_access();
    if (op_.control == Control::collective) return add(bound(Kind::exchange, 0, 2));
    const bool is_move = in_.opcode == "mov" && !op_.reads_clock;
    if (in_.opcode == "cvta" || (is_move && in_.operands[1].kind == ptx::OperandKind::variable)) return add_address();
    if (!is_lanewise(op_)) return stop();
    if (is_move && add_move()) return;
    if (in_.opcode == "cvt" && add_integer_conversion()) return;
    add_arithmetic();
  }

 private:
  Operand operand(Slot slot) const { return operand_for(draft_, setting_, slot); }
  Operand literal(U64 bits) const { return draft_.literal(bits, true); }
  void stop() { steps_.emplace_back(); }
  void add(Step step) {
    step.call = setting_.call;
    steps_.push_back(step);
  }

  void add_formula(Kind kind, const Formula* formula, Operand result, const OperandList<max_sources>& sources) {
    add({.kind = kind,
         .size = static_cast<U8>(result.is_wide ? 8 : 4),
         .is_plain = true,
         .results = {result},
         .sources = sources,
         .formula = formula});
  }

  /// A step that can run the operation's handler. `count` slots from `first` on are sources, bound or not.
  Step bound(Kind kind, std::size_t first, std::size_t count) {
    Op& op = draft_.code.ops.emplace_back(op_);
    Step step{.kind = kind, .op = &op};
    for (std::size_t i = 0; i < op.slots.size(); ++i) {
      Slot& slot = op.slots[i];
      if (slot.bank == Bank::constants && slot.word == 0 && (i < first || i >= first + count)) continue;
      const U32 word = slot.is_result ? result_word(step.results.size()) : source_word(step.sources.size());
      slot.is_result ? step.results.push_back(operand(slot)) : step.sources.push_back(operand(slot));
      slot.word = word;
      slot.bank = Bank::registers;
    }
    return step;
  }

  static Step resizing(Operand to, Operand from, U8 size, bool extends_sign) {
    const auto formula = [&]<class Cut>(Cut) {
      return extends_sign ? resize_formula<std::make_signed_t<Cut>>(from.is_wide, to.is_wide)
                          : resize_formula<Cut>(from.is_wide, to.is_wide);
    };
    // A narrow register that is read as 64 bits is extended with zeros.
    if (size == 8 && !from.is_wide) return resizing(to, from, 4, false);
    const bool is_copy = from.is_wide == to.is_wide && size >= (to.is_wide ? 8 : 4);
    if (is_copy) return {.kind = Kind::copy, .results = {to}, .sources = {from}};
    return {.kind = Kind::resize,
            .size = std::min<U8>(size, 4),
            .is_signed = extends_sign,
            .is_plain = true,
            .results = {to},
            .sources = {from},
            .formula = size == 1   ? formula(U8())
                       : size == 2 ? formula(U16())
                                   : formula(U32())};
  }

  Operand resized(Operand from, U8 size, bool is_wide) {
    const Operand to = draft_.fresh(is_wide);
    add(resizing(to, from, size, false));
    return to;
  }

  Operand sum(Operand address, U64 offset) {
    const Operand result = draft_.fresh(true);
    add_formula(Kind::add, formula_of<std::plus<>, U64, U64, U64>, result,
                {resized(address, 8, true), literal(offset)});
    return result;
  }

  void add_address() {
    if (op_.in_frame) {
      const Routine& routine = *call_.routine;
      for (const std::vector<Extent>* extents : {&routine.parameters, &routine.results}) {
        for (const Extent extent : *extents) {
          if (op_.offset - extent.offset < extent.size)
            draft_.addressed.push_back({setting_.call, extent.offset, extent.size});
        }
      }
    }
    const U64 offset = op_.offset + (op_.in_frame ? call_.local_base : 0);
    add(resizing(operand(op_.slots[1]), sum(operand(op_.slots[0]), offset), 8, false));
  }

  bool add_move() {
    const Operand whole = operand(op_.slots[0]);
    const Operand first = operand(op_.slots[1]);
    const bool has_list = std::ranges::count(in_.operands, ptx::OperandKind::list, &ptx::Operand::kind) != 0;
    if (!has_list) {
      // A predicate is 0 or 1, which a literal need not be.
      const bool is_copy = op_.formula != nullptr && (op_.slots[1].is_predicate || !op_.slots[0].is_predicate);
      if (is_copy) add({.kind = Kind::copy, .results = {whole}, .sources = {first}});
      return is_copy;
    }
    const Operand second = operand(op_.slots[2]);
    if (op_.count != 2 || op_.variant != 32 || !whole.is_wide || first.is_wide || second.is_wide) return false;
    if (op_.slots[0].is_result) {
      using Pack = decltype([](U64 low, U64 high) { return low | high << 32U; });
      add_formula(Kind::compute, formula_of<Pack, U64, U32, U32>, whole, {first, second});
    } else {
      using High = decltype([](U64 bits) { return bits >> 32U; });
      add(resizing(first, whole, 4, false));
      add_formula(Kind::compute, formula_of<High, U32, U64>, second, {whole});
    }
    return true;
  }

  bool add_integer_conversion() {
    const std::vector<ptx::ScalarType> types = in_.types();
    if (in_.modifiers.size() != 2 || types.size() != 2 || !std::ranges::all_of(types, is_integer)) return false;
    const Operand to = operand(op_.slots[0]);
    const bool is_cut = types[0].size <= types[1].size;
    if (!is_cut && types[0].size != (to.is_wide ? 8 : 4)) return false;
    const ptx::ScalarType least = types[is_cut ? 0 : 1];
    Step step = resizing(to, operand(op_.slots[1]), least.size, is_signed(least));
    if (op_.probe != nullptr) {
      if (step.kind == Kind::copy) return false;
      step.op = bound(Kind::resize, 1, 1).op;
      step.is_plain = false;
    }
    add(step);
    return true;
  }

  Kind integer_kind(ptx::ScalarType type) const {
    static const std::map<std::string_view, Kind> kinds = {
        {"add", Kind::add},      {"sub", Kind::subtract}, {"mul", Kind::multiply},  {"shl", Kind::shift_left},
        {"setp", Kind::compare}, {"div", Kind::divide},   {"rem", Kind::remainder}, {"shr", Kind::shift_right},
        {"and", Kind::bit_and},  {"min", Kind::least},    {"max", Kind::greatest}};
    if (in_.opcode == "selp") return Kind::select;
    const auto kind = kinds.find(in_.opcode);
    const bool is_usual = is_integer(type) && type.size >= 4 && !in_.has("hi") && !in_.has("wide");
    return kind != kinds.end() && is_usual ? kind->second : Kind::compute;
  }

  void add_arithmetic() {
    const Formula* formula = op_.formula;
    Step step = bound(Kind::compute, in_.opcode == "setp" ? 2 : 1, formula != nullptr ? formula->sources : 0);
    if (formula != nullptr) {
      const ptx::ScalarType type = in_.types().front();
      step.kind = integer_kind(type);
      step.size = type.size;
      step.is_signed = is_signed(type);
      step.formula = formula;
      step.may_fuse = step.sources.size() > formula->sources;
      const bool seeks_infinity = op_.concern != nullptr && op_.concern->doubt == Doubt::not_finite;
      step.is_plain = (op_.probe == nullptr || (seeks_infinity && formula->real_size != 0)) && !op_.flush_subnormals;
    }
    add(step);
  }

  /// Arguments and results go straight to and from the callee's frame.
  Piece piece_at(U32 offset) const {
    for (const bool is_argument : {true, false}) {
      const U32 callee = is_argument ? setting_.call_below : setting_.call_above;
      if (callee == 0) continue;
      const InlinedCall& call = draft_.code.calls[callee];
      const CallSite& site = call_.routine->calls[call_.routine->ops[call.call_pc].target];
      const std::vector<Extent>& ours = is_argument ? site.arguments : site.results;
      const std::vector<Extent>& theirs = is_argument ? call.routine->parameters : call.routine->results;
      for (std::size_t i = 0; i < std::min(ours.size(), theirs.size()); ++i) {
        if (AddressRange{ours[i].offset, std::min(ours[i].size, theirs[i].size)}.contains(offset, op_.size))
          return {callee, theirs[i].offset + offset - ours[i].offset, op_.size};
      }
    }
    return {setting_.call, offset, op_.size};
  }

  void require_within(Operand address, U64 offset, Operand start, U64 limit) {
    const Operand within = draft_.fresh(true);
    add_formula(Kind::subtract, formula_of<std::minus<>, U64, U64, U64>, within, {address, start});
    add({.kind = Kind::require_below, .sources = {within}, .offset = offset, .limit = limit});
  }

  /// What the simulator's Access checks beyond a buffer's bounds.
  void add_requirements(const Step& access) {
    const Operand address = access.sources[0];
    const U64 size = op_.size * op_.count;
    if (const ptx::LocalArray* array = op_.local_array) {
      const AddressRange range = range_of(*array, *call_.routine, call_.local_base);
      require_within(address, access.offset, literal(range.begin), std::max(range.size + 1, size) - size);
    }
    if (op_.anchor == Anchor::none) return;
    const Operand anchor = operand(op_.slots[anchor_slot]);
    if (op_.anchor == Anchor::row)
      return require_within(address, access.offset, anchor, op_.matrix->extents.back() * op_.matrix->element_size);
    add({.kind = Kind::require_pointee, .sources = {address, anchor}, .offset = access.offset, .limit = size});
  }

  /// Adds the step, for `count` of the operation's elements from `first` on.
  void add_elements(Step access, U32 first, U32 count) {
    const bool is_wide = op_.size == 8;
    for (U32 i = first; i < first + count; ++i) {
      if (access.kind == Kind::load) access.results.push_back(draft_.fresh(is_wide));
      if (access.kind == Kind::store) access.sources.push_back(resized(operand(op_.slots[1 + i]), op_.size, is_wide));
    }
    add(access);
    const bool extends_sign = !in_.has("b128") && is_signed(in_.types().front());
    for (U32 i = 0; i < access.results.size(); ++i) {
      const Operand to = operand(op_.slots[1 + first + i]);
      // What is loaded has zeros above it.
      add(resizing(to, access.results[i], extends_sign ? op_.size : std::max<U8>(op_.size, 4), extends_sign));
    }
  }

  void add_frame_access(Step access) {
    if (op_.offset + op_.size * op_.count > call_.routine->local_size) return stop();
    for (U32 i = 0; i < op_.count; ++i) {
      const Piece piece = piece_at(op_.offset + i * op_.size);
      const InlinedCall& owner = draft_.code.calls[piece.call];
      access.sources = {literal(window::local + owner.local_base + piece.offset)};
      access.limit = owner.local_end();
      if (op_.space == StateSpace::param) {
        draft_.pieces.push_back(piece);
        access.number = draft_.pieces.size();
      }
      add_elements(access, i, 1);
    }
  }

  void add_update(Step access) {
    const Step operands = bound(Kind::update, 0, 4);
    const bool is_wide = op_.size == 8;
    const auto fits = [&](std::size_t slot) { return resized(operand(op_.slots[slot]), 8, is_wide); };
    if (op_.size < 4 || op_.slots[1].wide != is_wide || op_.scope != Scope::device) return stop();
    // The probe reads the operands in the widths that they are given here.
    for (const std::size_t slot : {2, 3}) draft_.code.ops.back().slots[slot].wide = is_wide;
    access.kind = Kind::update;
    access.op = operands.op;
    access.results = operands.results;
    access.sources = {access.sources[0], fits(2), fits(3)};
    add(access);
  }

  void add_access() {
    const bool is_update = op_.updates[0] != nullptr;
    const bool is_load = in_.opcode == "ld" || in_.opcode == "ldu";
    // Other blocks may be waiting for a strong access, or it for them.
    const bool is_plain =
        op_.strength == Strength::plain && op_.control == Control::none && (is_load || in_.opcode == "st");
    if ((!is_update && !is_plain) || (is_update && op_.in_frame)) return stop();
    draft_.code.stores_fusable_sums |=
        !is_load && op_.probe != nullptr && (!is_update || !is_integer(in_.types().front()));
    Step access{.kind = is_load ? Kind::load : Kind::store, .size = op_.size, .op = &op_, .limit = call_.local_end()};
    if (op_.in_frame) {
      add_frame_access(access);
    } else {
      access.sources = {resized(operand(op_.slots[0]), 8, true)};
      access.offset = op_.offset + (op_.space == StateSpace::shared  ? window::shared
                                    : op_.space == StateSpace::local ? window::local
                                                                     : 0);
      add_requirements(access);
      is_update ? add_update(access) : add_elements(access, 0, op_.count);
    }
    if (!is_load || op_.probe == nullptr) return;
    // It is the result of a math function.
    op_.size < 4 ? stop() : add({.kind = Kind::require_finite, .sources = {operand(op_.slots[1])}});
  }

  Draft& draft_;
  const Setting& setting_;
  const Op& op_;
  const ptx::Instruction& in_;
  const InlinedCall call_;
  std::vector<Step>& steps_;
};

}  // namespace

Operand operand_for(Draft& draft, const Setting& setting, Slot slot) {
  if (slot.bank == Bank::registers) return setting.operand(slot);
  if (slot.bank == Bank::specials) return draft.input(Input::From::special, slot.word / warp_size, false);
  const U32* words = &draft.kernel.constants[slot.word];
  const auto bits = [&](U32 lane) { return slot.wide ? lane_of<U64>(words, lane) : words[lane]; };
  for (U32 lane = 1; lane < warp_size; ++lane) {
    if (bits(lane) != bits(0)) return draft.input(Input::From::lanes, slot.word, slot.wide);
  }
  return draft.literal(bits(0), slot.wide);
}

void lower(Draft& draft, const Setting& setting, const Op& op, std::vector<Step>& steps) {
  Lowering(draft, setting, op, steps).run();
}

}  // namespace warpstep::lockstep
