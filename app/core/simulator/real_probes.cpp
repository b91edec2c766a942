// Probes for the operation that first makes a NaN or an infinity, and for sums that an optimised build would fuse with
// a product. Nothing inside the math library has one, since it makes both on purpose.
#include "core/ptx/dataflow.h"
#include "core/simulator/instructions/lanewise.h"
#include "core/simulator/instructions/rounding.h"
#include "core/simulator/probes.h"

namespace warpstep::simulator {
namespace {

using ptx::Instruction;
using ptx::Operand;
using ptx::OperandKind;

/// Where an addition has the factors of its product.
constexpr U8 factor_slot = 3;

/// A result is new if it is further from being finite than every operand.
[[gnu::noinline]] void raise_if_new(Warp& warp, const Op& op, LaneMask lanes) {
  const NotFinite results = find_not_finite(warp, op, op.concern->result);
  lanes &= results.all();
  for (const Term& operand : op.concern->operands) {
    if (lanes == 0) return;
    const NotFinite values = find_not_finite(warp, op, operand);
    lanes &= ~values.nans & (results.nans | ~values.infinities);
  }
  raise_doubt(warp, op, lanes);
}

/// `exponents` has the bits that are all set in a NaN or an infinity, for each number in a word. Adding one to those
/// carries into the place of the sign.
template <class Word, Word exponents>
void probe_finite(Warp& warp, const Op& op, LaneMask lanes) {
  constexpr Word units = exponents & ~(exponents << 1U);
  const U32* results = warp.words(op.slots[first_lane(op.results)]);
  const Word carried =
      bits_of_any([&](std::size_t lane) { return (lane_of<Word>(results, lane) & exponents) + units; });
  if ((carried & (exponents + units)) != 0) [[unlikely]]
    raise_if_new(warp, op, lanes);
}

template <class T>
constexpr Handler probe_real = probe_finite<BitsOf<T>, std::bit_cast<BitsOf<T>>(std::numeric_limits<T>::infinity())>;

Handler finite_probe(const Term& result) {
  if (result.size > 2) return result.size == 8 ? best_copy<probe_real<double>>() : best_copy<probe_real<float>>();
  if (result.kind == NumberKind::floating)
    return result.is_pair ? probe_finite<U32, 0x7C00'7C00> : probe_finite<U32, 0x7C00>;
  return result.is_pair ? probe_finite<U32, 0x7F80'7F80> : probe_finite<U32, 0x7F80>;
}

/// `other` is the slot of the term that is not the product. A sum that is `truncated` and then stored has changed only
/// if its whole part has.
template <class T, std::size_t other, bool subtracts, bool truncated>
void probe_fusing(Warp& warp, const Op& op, LaneMask lanes) {
  probe_real<T>(warp, op, lanes);
  if (warp.grid->fusings == nullptr || !is_fusing_sample(warp.block->id.number)) return;
  warp.fused &= ~(truncated ? lanes : warp.fused_stored & lanes);
  warp.fused_stored &= ~lanes;
  lanes &= ~warp.fused;
  if (lanes == 0) return;
  const U32* sums = warp.words(op.slots[0]);
  const U32* terms = warp.words(op.slots[other]);
  const U32* left = warp.words(op.slots[factor_slot]);
  const U32* right = warp.words(op.slots[factor_slot + 1]);
  const auto fused = [&](std::size_t lane) {
    const T factor = lane_of<T>(left, lane);
    const T term = lane_of<T>(terms, lane);
    return simulator::fused(subtracts && other == 1 ? -factor : factor, lane_of<T>(right, lane),
                            subtracts && other == 2 ? -term : term);
  };
  const auto change = [&](std::size_t lane) {
    return std::bit_cast<BitsOf<T>>(fused(lane)) ^ lane_of<BitsOf<T>>(sums, lane);
  };
  if (bits_of_any(change) == 0) return;
  const auto kept = [](T sum) { return truncated ? std::trunc(sum) : sum; };
  lanes &= lanes_where([&](U32 lane) { return std::abs(kept(fused(lane)) - kept(lane_of<T>(sums, lane))) > 0; });
  if (lanes == 0) return;
  warp.grid->fusings->on_fusing(warp, op, first_lane(lanes), fused(first_lane(lanes)));
  warp.fused |= lanes;
  warp.block->has_fused = true;
}

template <class T, bool truncated>
Handler fusing_probe(std::size_t other, bool subtracts) {
  if (other == 1)
    return subtracts ? best_copy<probe_fusing<T, 1, true, truncated>>()
                     : best_copy<probe_fusing<T, 1, false, truncated>>();
  return subtracts ? best_copy<probe_fusing<T, 2, true, truncated>>()
                   : best_copy<probe_fusing<T, 2, false, truncated>>();
}

/// Through shared memory, any thread of a block may have got the sum.
void probe_fused_store(Warp& warp, const Op& op, LaneMask lanes) {
  Grid& grid = *warp.grid;
  if (grid.fusings == nullptr || !warp.block->has_fused) return;
  if (grid.kernel.shared.empty()) lanes &= warp.fused;
  if (lanes == 0 || op.in_frame || op.space == ptx::StateSpace::shared || !op.slots[0].wide ||
      !window::is_global(lane_of<DeviceAddress>(warp.words(op.slots[0]), first_lane(lanes))))
    return;
  warp.fused_stored |= lanes;
  if (!grid.fusings->on_store(warp, op, lanes)) grid.fusings = nullptr;
}

void probe_truncated_store(Warp& warp, const Op& op, LaneMask lanes) {
  probe_fused_store(warp, op, lanes & warp.fused);
}

/// For a `float` that counts: it is given small whole numbers, and has grown too large to hold their sum. Every large
/// `float` is whole, so those say nothing. The slots are the address, the old value and what is added.
void probe_atomic_total(Warp& warp, const Op& op, LaneMask lanes) {
  probe_fused_store(warp, op, lanes);
  const auto old = read<float>(warp, op.slots[1]);
  const auto added = read<float>(warp, op.slots[2]);
  LaneMask rounded = 0;
  for_each_lane(lanes, [&](U32 lane) {
    const float sum = old[lane] + added[lane];
    const bool counts = std::abs(sum) >= 0x1p24F && std::abs(sum) < 0x1p32F && std::abs(added[lane]) < 0x1p20F &&
                        added[lane] == std::trunc(added[lane]) && old[lane] == std::trunc(old[lane]);
    if (counts && sum != double{old[lane]} + added[lane]) rounded |= lane_bit(lane);
  });
  raise_doubt(warp, op, rounded);
}

/// Of the instruction's nth type.
Term term_of(const Instruction& in, std::size_t index, U8 slot) {
  for (const std::string& modifier : in.modifiers) {
    const std::optional<ptx::ScalarType> type = ptx::scalar_type(modifier);
    if (!type || index-- != 0) continue;
    const bool is_pair = modifier.ends_with("x2");
    const NumberKind kind = modifier.starts_with("bf")  ? NumberKind::brain_floating
                            : modifier.starts_with('f') ? NumberKind::floating
                                                        : NumberKind::integer;
    return {kind, static_cast<U8>(std::min<U32>(is_pair ? 2 : type->size, 8)), slot, is_pair};
  }
  return {};
}

bool is_real(const Term& term) { return term.kind >= NumberKind::floating; }

/// Only an operation that names no rounding may be fused (9.7.3.3).
bool is_fusable(const Instruction* in, std::string_view opcode) {
  return in != nullptr && in->opcode == opcode && !in->guard && in->operands.size() == 3 &&
         in->modifiers.size() == (in->has("ftz") ? 2 : 1) && (in->has("f32") || in->has("f64"));
}

class RealProber {
 public:
  explicit RealProber(Routine& routine)
      : routine_(routine), function_(*routine.function), definitions_(function_), uses_(function_) {}

  void run() {
    for (Op& op : routine_.ops) {
      if (op.control == Control::call) add_call(op);
      if (can_be_probed(op)) add_arithmetic(op);
    }
    add_stores();
  }

 private:
  void add_arithmetic(Op& op) {
    static constexpr std::array opcodes = {"add",   "sub", "mul", "div", "fma", "mad",  "rcp", "sqrt",
                                           "rsqrt", "ex2", "lg2", "sin", "cos", "tanh", "cvt"};
    const Instruction& in = *op.source;
    if (std::ranges::count(opcodes, in.opcode) == 0) return;
    const Term result = term_of(in, 0, 0);
    const std::size_t source_type = in.opcode == "cvt" ? 1 : 0;
    const Term source = term_of(in, source_type, 1);
    if (!is_real(result) || source.size == 0 || op.slots[0].wide != (result.size == 8)) return;
    const bool has_room = result.size > 2 && (!is_real(source) || source.size < result.size);
    if (has_room && !op.saturate) return;
    Concern concern{Doubt::not_finite, in.opcode, {}, result};
    for (std::size_t slot = 1; slot < in.operands.size(); ++slot)
      concern.operands.push_back(term_of(in, source_type, slot));
    set_probe(routine_, op, finite_probe(result), std::move(concern));
    if (is_fusable(&in, "add") || is_fusable(&in, "sub")) add_fusing(op);
  }

  void add_fusing(Op& op) {
    const Instruction& in = *op.source;
    for (const std::size_t slot : {1, 2}) {
      const Instruction* product = definitions_.maker(in.operands[slot]);
      if (!is_fusable(product, "mul") || product > &in) continue;
      const Op& multiplication = routine_.ops[product - function_.instructions.data()];
      const auto fits = [&](Slot one) { return one.wide == op.slots[0].wide; };
      const auto is_kept = [&](const Operand& one) { return one.kind != OperandKind::reg || definitions_.only(one); };
      if (!std::ranges::all_of(std::span(multiplication.slots).first(3), fits) || !fits(op.slots[3 - slot]) ||
          !std::ranges::all_of(product->operands, is_kept))
        continue;
      op.slots[factor_slot] = multiplication.slots[1];
      op.slots[factor_slot + 1] = multiplication.slots[2];
      if (Op* store = truncating_store(in)) {
        op.probe =
            (in.has("f64") ? fusing_probe<double, true> : fusing_probe<float, true>)(3 - slot, in.opcode == "sub");
        store->probe = probe_truncated_store;
        return;
      }
      op.probe =
          (in.has("f64") ? fusing_probe<double, false> : fusing_probe<float, false>)(3 - slot, in.opcode == "sub");
      fed_.push_back(&in);
      return;
    }
  }

  /// Null unless all that happens to a sum is that it is truncated to an integer and stored.
  Op* truncating_store(const Instruction& sum) {
    const auto only_use = [&](const Instruction& in) {
      const std::vector<const Instruction*> users = uses_.through_copies(in.operands[0]);
      return users.size() == 1 && users[0] > &in ? users[0] : nullptr;
    };
    const Instruction* value = only_use(sum);
    if (value == nullptr || value->opcode != "cvt" || !value->has("rzi") || is_real(term_of(*value, 0, 0)))
      return nullptr;
    const Instruction* user = only_use(*value);
    for (; user != nullptr && user->opcode == "cvt" && !is_real(term_of(*user, 0, 0)); user = only_use(*user))
      value = user;
    if (user == nullptr || user->opcode != "st" || definitions_.maker(user->operands.back()) != value) return nullptr;
    Op& store = routine_.ops[user - function_.instructions.data()];
    return store.in_frame || store.control == Control::unsupported ? nullptr : &store;
  }

  /// The arguments are stored just before a call, and the result is loaded just after.
  void add_call(const Op& call) {
    const CallSite& site = routine_.calls[call.target];
    Op& load = routine_.ops[call.pc + 1];
    if (site.callee == nullptr || site.results.size() != 1 || load.source->opcode != "ld" || !can_be_probed(load))
      return;
    const Term result = term_of(*load.source, 0, 1);
    if (!is_real(result) || load.slots[1].wide != (result.size == 8) || site.arguments.size() > call.pc) return;
    if (!ptx::is_math_function(*site.callee->function)) return fed_.push_back(load.source);
    Concern concern{Doubt::not_finite, site.callee->function->name, {}, result};
    for (const Op& store : std::span(routine_.ops).subspan(call.pc - site.arguments.size(), site.arguments.size())) {
      Term argument = term_of(*store.source, 0, 0);
      // What is given a pointer may return what it has read there.
      if (store.source->opcode != "st" || !store.in_frame || argument.size < 4 ||
          store.offset + argument.size > routine_.local_size || (!is_real(argument) && argument.size == 8))
        return;
      argument.argument = store.offset;
      concern.operands.push_back(argument);
      results_[store.source] = load.source;
    }
    if (std::ranges::any_of(concern.operands, is_real))
      set_probe(routine_, load, finite_probe(result), std::move(concern));
  }

  /// Whether a load may be of what this launch has computed: from a variable, or in a function that it calls.
  bool may_load_a_sum(const Instruction& in) const {
    const Operand* address = in.opcode == "ld" && is_real(term_of(in, 0, 0)) ? ptx::address_in(in) : nullptr;
    if (address == nullptr || !function_.is_kernel) return address != nullptr;
    const Operand* origin = definitions_.origin(*address);
    const Instruction* made = origin != nullptr ? definitions_.only(*origin) : nullptr;
    return !in.has("param") && (made == nullptr || made->opcode != "ld");
  }

  void add_stores() {
    for (const Instruction& in : function_.instructions) {
      if (may_load_a_sum(in)) fed_.push_back(&in);
    }
    std::vector<bool> is_seen(function_.instructions.size());
    while (!fed_.empty()) {
      const Instruction& in = *fed_.back();
      fed_.pop_back();
      Op& op = routine_.ops[&in - function_.instructions.data()];
      if (is_seen[op.pc] || op.control == Control::unsupported) continue;
      is_seen[op.pc] = true;
      if (const auto result = results_.find(&in); result != results_.end()) fed_.push_back(result->second);
      if (in.opcode == "st" && !op.in_frame && is_real(term_of(in, 0, 0))) op.probe = probe_fused_store;
      if (!ptx::has_result(in) || (in.opcode != "mov" && !is_real(term_of(in, 0, 0)))) continue;
      const Operand& result = in.operands[0];
      for (const Operand& one : result.kind == OperandKind::list ? std::span(result.items) : std::span(&result, 1))
        fed_.insert(fed_.end(), uses_.of(one).begin(), uses_.of(one).end());
    }
  }

  Routine& routine_;
  const ptx::Function& function_;
  ptx::Definitions definitions_;
  ptx::Uses uses_;
  std::vector<const Instruction*> fed_;                       ///< Those that may pass on a sum that could be fused.
  std::map<const Instruction*, const Instruction*> results_;  ///< From each argument of a math function.
};

}  // namespace

void add_real_probes(Routine& routine) {
  if (!ptx::is_math_function(*routine.function)) return RealProber(routine).run();
  for (Op& op : routine.ops) {
    const Instruction& in = *op.source;
    if (in.opcode != "atom" || !can_be_probed(op) || !is_real(term_of(in, 0, 0))) continue;
    op.probe = probe_fused_store;
    if (in.has("add") && in.has("f32")) {
      set_probe(routine, op, probe_atomic_total,
                {Doubt::fraction, in.opcode, {term_of(in, 0, 1), term_of(in, 0, 2)}, term_of(in, 0, 1)});
    }
  }
}

}  // namespace warpstep::simulator
