// Steps that compute: once for a uniform value, by the formula for rows, and by the simulator's handler for the rest.
#include <algorithm>

#include "core/lockstep/machine.h"
#include "core/simulator/probes.h"

namespace warpstep::lockstep {
namespace {

using simulator::BlockOperand;
using Sources = std::array<BlockOperand, max_sources>;

bool is_finite(std::uint64_t bits, std::size_t size) {
  return size == 4 ? simulator::carried_exponent<float>(bits) >> 31U == 0
                   : size == 0 || simulator::carried_exponent<double>(bits) >> 63U == 0;
}

/// Those of `warps` that have a single-precision number which .ftz may change.
WarpMask with_subnormals(BlockOperand rows, WarpMask warps) {
  WarpMask found = 0;
  simulator::for_each_lane(warps, [&](std::size_t warp) {
    const std::uint32_t* words = rows.of(warp);
    const auto is_subnormal = [&](std::size_t lane) -> std::uint32_t {
      return (words[lane] & INT32_MAX) - 1 < 0x007F'FFFF ? 1 : 0;
    };
    found |= simulator::bits_of_any(is_subnormal) << warp;
  });
  return found;
}

/// Those of `warps` in which an active thread has a NaN or an infinity.
WarpMask with_non_finite(const Machine& machine, BlockOperand rows, bool is_wide, WarpMask warps) {
  WarpMask found = 0;
  simulator::for_each_lane(warps, [&](std::size_t warp) {
    const LaneMask lanes = machine.active.lanes[warp];
    const auto carried = [&]<class T>(T) {
      return simulator::bits_of_any([&](std::uint32_t lane) {
        using Word = simulator::BitsOf<T>;
        return simulator::carried_exponent<T>(simulator::lane_of<Word>(rows.of(warp), lane) &
                                              simulator::lane_filter<Word>(lanes, lane));
      });
    };
    found |= (is_wide ? carried(0.0) >> 63U : carried(0.0F) >> 31U) << warp;
  });
  return found;
}

[[gnu::noinline, WARPSTEP_AVX2]] void run_handler(Machine& machine, const Step& step, const Sources& sources,
                                                  WarpMask warps) {
  const simulator::Op& op = *step.op;
  simulator::for_each_lane(warps, [&](std::size_t index) {
    simulator::Warp& warp = machine.prepare_warp(step, sources, index);
    op.run(warp, op, simulator::all_lanes);
    if (op.probe != nullptr) op.probe(warp, op, machine.active.lanes[index]);
    machine.collect_results(step, index);
  });
}

/// Returns the warps that still need the handler.
WarpMask run_formula(Machine& machine, const Step& step, const Sources& sources, WarpMask warps) {
  const simulator::BlockOperands operands = {sources[0], sources[1], sources[2]};
  std::uint32_t* results = machine.values.spare(0);
  if (step.is_plain) {
    const bool is_wide = step.results[0].is_wide;
    return with_non_finite(machine, {results, words_per_warp(is_wide)}, is_wide,
                           step.formula->many(results, operands, warps));
  }
  const simulator::Op& op = *step.op;
  const bool seeks_infinity = op.probe != nullptr && op.concern->doubt == simulator::Doubt::not_finite;
  if (op.probe != nullptr && op.sieve == nullptr && !seeks_infinity) return warps;
  WarpMask left = step.formula->many(results, operands, warps);
  if (op.sieve != nullptr) left |= op.sieve->sift(results, operands, warps);
  if (!op.flush_subnormals) return left;
  if (step.results[0].is_wide || step.sources[0].is_wide) return warps;
  for (std::size_t i = 0; i < step.formula->sources; ++i) left |= with_subnormals(sources[i], warps);
  return left | with_subnormals({results, warp_size}, warps);
}

/// Leaves the results of `warps` in the spare rows.
void compute_rows(Machine& machine, const Step& step, WarpMask warps) {
  Sources sources;
  const std::size_t needed = step.formula != nullptr ? step.formula->sources : 0;
  for (std::size_t i = 0; i < needed; ++i) sources[i] = machine.read(step, i);
  if (step.formula != nullptr && !machine.seeks_fusing(step)) warps = run_formula(machine, step, sources, warps);
  if (warps == 0) return;
  for (std::size_t i = needed; i < step.sources.size(); ++i) sources[i] = machine.read(step, i);
  run_handler(machine, step, sources, warps);
}

[[gnu::noinline, WARPSTEP_AVX2]] void compute_uniform(Machine& machine, const Step& step) {
  const std::size_t warp = simulator::first_lane(machine.active.warps);
  compute_rows(machine, step, simulator::lane_bit(warp));
  for (std::size_t i = 0; i < step.results.size(); ++i) {
    const Operand result = step.results[i];
    const std::uint32_t* words = machine.values.spare(i) + warp * words_per_warp(result.is_wide);
    const std::uint64_t bits = result.is_wide ? simulator::lane_of<std::uint64_t>(words, 0) : words[0];
    machine.values.set(machine.target(result), machine.uniform(bits, result.is_wide));
  }
}

/// What is computed from an unset value is unset too, which matters only once it is used.
[[gnu::noinline]] void compute_from_unset(Machine& machine, const Step& step) {
  simulator::Lanes<LaneMask> unset{};
  for (const Operand source : step.sources) {
    if (machine[source].unset != Unset::all) continue;
    for (const Operand result : step.results) machine.values.make_unset(machine.target(result));
    return;
  }
  Sources sources;
  for (std::size_t i = 0; i < step.sources.size(); ++i) {
    const Value& value = machine[step.sources[i]];
    const bool is_set = value.unset == Unset::none;
    sources[i] = is_set ? machine.read(step, i) : BlockOperand{value.rows, words_per_warp(step.sources[i].is_wide)};
    for (std::size_t warp = 0; warp < warp_size && !is_set; ++warp) unset[warp] |= value.unset_lanes()[warp];
  }
  const WarpMask warps = machine.active.warps;
  const bool has_formula = step.formula != nullptr && !machine.seeks_fusing(step);
  if (const WarpMask left = has_formula ? run_formula(machine, step, sources, warps) : warps)
    run_handler(machine, step, sources, left);
  for (std::size_t i = 0; i < step.results.size(); ++i) {
    machine.values.take(machine.target(step.results[i]), i);
    machine.values.add_unset(machine[step.results[i]], unset.data());
  }
}

[[gnu::noinline, WARPSTEP_AVX2]] void compute_varying(Machine& machine, const Step& step) {
  for (const Operand source : step.sources) {
    if (machine[source].unset != Unset::none) [[unlikely]]
      return compute_from_unset(machine, step);
  }
  compute_rows(machine, step, machine.active.warps);
  for (std::size_t i = 0; i < step.results.size(); ++i) machine.values.take(machine.target(step.results[i]), i);
}

[[gnu::noinline]] void compute_regular(Machine& machine, const Step& step) {
  const simulator::Op* op = step.op;
  const bool is_integer = step.formula != nullptr && step.formula->real_size == 0;
  if (is_integer && (step.is_plain || op->sieve != nullptr)) {
    std::array<Regular, 3> sources;
    for (std::size_t i = 0; i < step.sources.size(); ++i) sources[i] = machine[step.sources[i]];
    const Regular result = remembered(machine, step, sources);
    if (result.pattern != nullptr) return machine.values.set(machine.target(step.results[0]), result);
  }
  compute_varying(machine, step);
}

}  // namespace

simulator::Warp& Machine::prepare_warp(const Step& step, std::span<const BlockOperand> sources, std::size_t warp) {
  for (std::size_t i = 0; i < step.sources.size(); ++i)
    copy_lanes(&frame.registers[source_word(i)], sources[i].of(warp), step.sources[i].is_wide);
  return block.warps[0];
}

void Machine::collect_results(const Step& step, std::size_t warp) {
  for (std::size_t i = 0; i < step.results.size(); ++i) {
    const bool is_wide = step.results[i].is_wide;
    copy_lanes(values.spare(i) + warp * words_per_warp(is_wide), &frame.registers[result_word(i)], is_wide);
  }
}

Regular remembered(Machine& machine, const Step& step, const std::array<Regular, 3>& sources) {
  const simulator::Sieve* sieve = step.op != nullptr ? step.op->sieve : nullptr;
  return machine.patterns.answer({step.formula, sieve, sources}, machine.memories[step.number].credit, [&] {
    simulator::BlockOperands rows;
    const WarpMask warps = machine.all.warps;
    for (std::size_t i = 0; i < step.formula->sources; ++i)
      rows[i] = machine.values.spell_out(sources[i], step.sources[i].is_wide, warps, i);
    std::uint32_t* results = machine.values.spare(0);
    step.formula->many(results, rows, warps);
    if (sieve != nullptr && sieve->sift(results, rows, warps) != 0) return Regular();
    const bool is_wide = step.results[0].is_wide;
    return machine.patterns.describe({results, words_per_warp(is_wide)}, is_wide);
  });
}

void compute(Machine& machine, const Step& step) {
  const Pattern* flat = machine.patterns.flat();
  std::array<std::uint64_t, max_sources> bits{};
  bool is_uniform = true;
  for (std::size_t i = 0; i < step.sources.size(); ++i) {
    const Value& source = machine[step.sources[i]];
    if (source.pattern == nullptr) return compute_varying(machine, step);
    is_uniform &= source.pattern == flat;
    bits[i] = source.base;
  }
  if (!is_uniform) return compute_regular(machine, step);
  if (!step.is_plain || machine.seeks_fusing(step)) return compute_uniform(machine, step);
  const std::uint64_t result = step.formula->one(bits[0], bits[1], bits[2]);
  if (!is_finite(result, step.formula->real_size)) return compute_uniform(machine, step);
  machine.values.set(machine.target(step.results[0]), machine.uniform(result, step.results[0].is_wide));
}

void copy(Machine& machine, const Step& step) {
  Value& from = machine[step.sources[0]];
  const Target to = machine.target(step.results[0]);
  if (from.pattern == nullptr && step.is_last_use && !to.is_shared && !machine.is_shared(step.sources[0]))
    return std::swap(to.value, from);
  machine.values.copy(to, from);
}

void declare(Machine& machine, const Step& step) { machine.values.make_unset(machine.target(step.results[0])); }

[[WARPSTEP_AVX2]] void exchange(Machine& machine, const Step& step) {
  const simulator::Op& op = *step.op;
  Sources sources;
  for (std::size_t i = 0; i < step.sources.size(); ++i) sources[i] = machine.read(step, i);
  machine.active.for_each_warp([&](std::size_t index, LaneMask lanes) {
    simulator::Warp& warp = machine.prepare_warp(step, sources, index);
    const auto members = simulator::read<LaneMask>(warp, op.slots[0]);
    const LaneMask away = machine.all.lanes[index] & ~lanes;
    const auto is_amiss = [&](std::uint32_t lane) {
      const auto own = simulator::lane_filter<LaneMask>(lanes, lane);
      return own & ((members[lane] & away) | (~members[lane] & simulator::lane_bit(lane)));
    };
    // Only `__syncwarp` has no handler.
    if (simulator::bits_of_any(is_amiss) != 0 || (op.run != nullptr && lanes != simulator::all_lanes)) throw GiveUp();
    if (op.run == nullptr) return;
    warp.exchange = simulator::read<std::uint64_t>(warp, op.slots[1]);
    op.run(warp, op, lanes);
    machine.collect_results(step, index);
  });
  for (std::size_t i = 0; i < step.results.size(); ++i) machine.values.take(machine.target(step.results[i]), i);
}

[[WARPSTEP_AVX2]] void require_finite(Machine& machine, const Step& step) {
  const bool is_wide = step.sources[0].is_wide;
  if (const Value& value = machine[step.sources[0]]; value.is_uniform() && is_finite(value.base, is_wide ? 8 : 4))
    return;
  if (with_non_finite(machine, machine.read(step, 0), is_wide, machine.active.warps) != 0) throw GiveUp();
}

}  // namespace warpstep::lockstep
