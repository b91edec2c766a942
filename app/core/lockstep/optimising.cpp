// Takes out what a debug build adds: jumps to the next line, arguments in memory, copies, and sums made twice.
#include <algorithm>
#include <ranges>

#include "core/lockstep/draft.h"

namespace warpstep::lockstep {
namespace {

/// Drops the stretches that nothing reaches, and joins each to the one above if only that leads to it.
void join_stretches(std::vector<Stretch>& stretches) {
  std::vector<std::uint32_t> entries(stretches.size());
  entries[0] = 1;
  for (std::vector<std::uint32_t> open = {0}; !open.empty();) {
    Stretch& stretch = stretches[open.back()];
    open.pop_back();
    if (const auto stop = std::ranges::find(stretch.steps, Kind::stop, &Step::kind); stop != stretch.steps.end()) {
      stretch.steps.erase(stop + 1, stretch.steps.end());
      stretch.ending = Ending::exit;
    }
    if (stretch.ending == Ending::branch && entries[stretch.if_true]++ == 0) open.push_back(stretch.if_true);
    if (stretch.ending != Ending::exit && entries[stretch.next]++ == 0) open.push_back(stretch.next);
  }
  std::vector<Stretch> joined;
  std::vector<std::uint32_t> moved_to(stretches.size());
  for (std::uint32_t at = 0; at < stretches.size(); ++at) {
    Stretch& stretch = stretches[at];
    if (entries[at] == 0) continue;
    moved_to[at] = joined.size();
    if (entries[at] != 1 || joined.empty() || joined.back().ending != Ending::jump || joined.back().next != at) {
      joined.push_back(std::move(stretch));
      continue;
    }
    Stretch& above = joined.back();
    above.steps.insert(above.steps.end(), stretch.steps.begin(), stretch.steps.end());
    above.ending = stretch.ending;
    above.predicate = stretch.predicate;
    above.if_true = stretch.if_true;
    above.next = stretch.next;
    above.length += stretch.length;
  }
  for (Stretch& stretch : joined) {
    stretch.if_true = moved_to[stretch.if_true];
    stretch.next = moved_to[stretch.next];
  }
  stretches = std::move(joined);
}

void for_each_step(Code& code, const auto& visit) {
  for (Stretch& stretch : code.stretches) std::ranges::for_each(stretch.steps, visit);
}

void keep_pieces_in_registers(Draft& draft) {
  struct Home {
    Operand operand;
    bool is_shared = false;  ///< With another piece, or with a pointer.
    bool is_stored = false;
  };
  std::map<Piece, Home> homes;
  for (const Piece& piece : draft.pieces) homes.try_emplace(piece, draft.fresh(piece.size == 8));
  for (const Piece& variable : draft.addressed) homes[variable].is_shared = true;
  for (auto one = homes.begin(); one != homes.end(); ++one) {
    const auto overlaps = [&](const Piece& later) {
      return later.call == one->first.call && later.offset < one->first.offset + one->first.size;
    };
    for (auto other = std::next(one); other != homes.end() && overlaps(other->first); ++other)
      one->second.is_shared = other->second.is_shared = true;
  }
  for_each_step(draft.code, [&](const Step& step) {
    if (step.number != 0 && step.kind == Kind::store) homes[draft.pieces[step.number - 1]].is_stored = true;
  });
  for_each_step(draft.code, [&](Step& step) {
    if (step.number == 0) return;
    const Home& home = homes[draft.pieces[step.number - 1]];
    if (home.is_shared) return;
    step = step.kind == Kind::store ? Step{.kind = Kind::copy, .results = {home.operand}, .sources = {step.sources[1]}}
           : home.is_stored         ? Step{.kind = Kind::copy, .results = step.results, .sources = {home.operand}}
                                    : Step{.kind = Kind::declare, .results = step.results};
  });
}

/// A register that is written once is written on every way to each read of it. If its value comes from others of that
/// kind, they still hold there what they did.
class Propagation {
 public:
  explicit Propagation(Draft& draft) : draft_(draft), registers_(draft.code.registers) {
    for_each_step(draft.code, [&](const Step& step) {
      for (const Operand result : step.results) ++registers_[result.index].writes;
    });
    for (const Input& input : draft.code.inputs) {
      if (input.from == Input::From::literal) registers_[input.operand.index].bits = input.value;
    }
  }

  void run() {
    for (Stretch& stretch : draft_.code.stretches) {
      available_.clear();
      for (Step& step : stretch.steps) {
        rewrite(step);
        use_index(step);
      }
      if (stretch.ending != Ending::branch) continue;
      stretch.predicate = equal_of(stretch.predicate);
      if (const std::optional<Operand> opposite = registers_[stretch.predicate.index].opposite) {
        stretch.predicate = *opposite;
        std::swap(stretch.if_true, stretch.next);
      }
    }
  }

 private:
  /// A narrow register, extended and shifted left.
  struct Index {
    Operand operand;
    bool is_signed = false;
    std::uint64_t amount = 0;
  };

  struct Known {
    std::uint32_t writes = 0;
    std::optional<std::uint64_t> bits;
    std::optional<Operand> equal;
    std::optional<Operand> opposite;
    std::optional<Index> index;
    std::optional<std::pair<Operand, Operand>> terms;  ///< If it is a sum of integers.
  };
  using Recipe = std::tuple<const simulator::Formula*, bool, std::array<Operand, 3>>;

  Operand equal_of(Operand operand) const { return registers_[operand.index].equal.value_or(operand); }
  bool is_steady(Operand operand) const { return registers_[operand.index].writes <= 1; }

  Operand literal(std::uint64_t bits, bool is_wide) {
    const Operand operand = draft_.literal(bits, is_wide);
    registers_.resize(draft_.code.registers);
    registers_[operand.index].bits = bits;
    return operand;
  }

  std::optional<Operand> fold(const Step& step) {
    std::array<std::uint64_t, 3> bits{};
    for (std::size_t i = 0; i < step.formula->sources; ++i) {
      const std::optional<std::uint64_t> known = registers_[step.sources[i].index].bits;
      if (!known || !step.is_plain || step.formula->real_size != 0) return std::nullopt;
      bits[i] = *known;
    }
    return literal(step.formula->one(bits[0], bits[1], bits[2]), step.results[0].is_wide);
  }

  std::optional<Operand> find_earlier(const Step& step) {
    const simulator::Op* op = step.op;
    if (step.may_fuse || (op != nullptr && op->flush_subnormals) || (!step.is_plain && op->sieve == nullptr))
      return std::nullopt;
    Recipe recipe{step.formula, op != nullptr && op->probe != nullptr, {}};
    std::ranges::copy(step.sources, std::get<2>(recipe).begin());
    const auto [earlier, is_new] = available_.try_emplace(recipe, step.results[0]);
    return is_new ? std::nullopt : std::optional(earlier->second);
  }

  void note_index(const Step& step) {
    if (!step.is_plain || !step.results[0].is_wide) return;
    std::optional<Index>& index = registers_[step.results[0].index].index;
    const Operand source = step.sources[0];
    if (step.kind == Kind::resize && step.size == 4 && !source.is_wide) index = {source, step.is_signed};
    if (step.kind != Kind::shift_left) return;
    const std::optional<Index> unshifted = registers_[source.index].index;
    const std::uint64_t amount = registers_[step.sources[1].index].bits.value_or(UINT64_MAX);
    if (unshifted && unshifted->amount == 0 && amount < 31) index = {unshifted->operand, unshifted->is_signed, amount};
  }

  /// Lets a step use the narrow index itself.
  void use_index(Step& step) {
    using Element =
        decltype([](std::uint64_t base, std::uint64_t index, std::uint64_t by) { return base + (index << by % 64); });
    const bool is_sum = step.kind == Kind::add && step.is_plain;
    if (!is_sum && (step.kind != Kind::require_below || step.offset != 0 || step.limit > INT32_MAX)) return;
    const std::optional<Index> index = registers_[step.sources[is_sum ? 1 : 0].index].index;
    if (!index) return;
    if (!is_sum) {
      step.sources = {index->operand};
      step.limit = (step.limit + (1U << index->amount) - 1) >> index->amount;
      return;
    }
    using std::uint64_t;
    step = {.kind = Kind::element,
            .is_signed = index->is_signed,
            .is_plain = true,
            .results = step.results,
            .sources = {step.sources[0], index->operand, literal(index->amount, true)},
            .formula = index->is_signed ? simulator::formula_of<Element, uint64_t, uint64_t, std::int32_t, uint64_t>
                                        : simulator::formula_of<Element, uint64_t, uint64_t, std::uint32_t, uint64_t>};
  }

  void rewrite(Step& step) {
    for (Operand& source : step.sources) source = equal_of(source);
    if (!step.is_pure() || step.results.size() != 1) return;
    const Operand result = step.results[0];
    const bool is_settled =
        is_steady(result) && std::ranges::all_of(step.sources, [&](Operand source) { return is_steady(source); });
    std::optional<Operand> same = step.formula != nullptr ? fold(step) : std::nullopt;
    // A check of an index subtracts what the address was made from.
    if (step.kind == Kind::subtract && step.is_plain) {
      const auto& terms = registers_[step.sources[0].index].terms;
      if (terms && terms->first == step.sources[1]) same = terms->second;
    }
    if (!same && step.formula != nullptr && is_settled) same = find_earlier(step);
    if (same) step = {.kind = Kind::copy, .results = {result}, .sources = {*same}};
    if (!is_settled) return;
    note_index(step);
    if (step.kind == Kind::add) registers_[result.index].terms = {step.sources[0], step.sources[1]};
    if (step.kind == Kind::copy) registers_[result.index].equal = step.sources[0];
    if (step.formula != nullptr && step.op != nullptr && step.op->source->opcode == "not" &&
        step.op->source->has("pred"))
      registers_[result.index].opposite = step.sources[0];
  }

  Draft& draft_;
  std::vector<Known> registers_;
  std::map<Recipe, Operand> available_;
};

std::vector<std::uint32_t> count_reads(const Code& code) {
  std::vector<std::uint32_t> reads(code.registers);
  for (const Stretch& stretch : code.stretches) {
    if (stretch.ending == Ending::branch) ++reads[stretch.predicate.index];
    for (const Step& step : stretch.steps) {
      for (const Operand source : step.sources) ++reads[source.index];
    }
  }
  return reads;
}

void drop_unread(Code& code) {
  std::vector<std::uint32_t> reads = count_reads(code);
  for (Stretch& stretch : code.stretches | std::views::reverse) {
    std::vector<Step> kept;
    for (Step& step : stretch.steps | std::views::reverse) {
      const bool is_unread = std::ranges::all_of(step.results, [&](Operand one) { return reads[one.index] == 0; });
      if (is_unread && step.kind == Kind::update) step.results = {};
      if (!is_unread || !step.is_pure()) {
        kept.push_back(step);
        continue;
      }
      for (const Operand source : step.sources) --reads[source.index];
    }
    stretch.steps.assign(kept.rbegin(), kept.rend());
  }
}

/// A value that is made only to be copied in the next step is made in its place.
void skip_temporaries(Code& code) {
  const std::vector<std::uint32_t> reads = count_reads(code);
  for (Stretch& stretch : code.stretches) {
    std::vector<Step> kept;
    for (const Step& step : stretch.steps) {
      const bool takes_over = step.kind == Kind::copy && reads[step.sources[0].index] == 1 && !kept.empty() &&
                              kept.back().results.size() == 1 && kept.back().results[0] == step.sources[0];
      if (takes_over) kept.back().results = step.results;
      if (!takes_over) kept.push_back(step);
    }
    stretch.steps = std::move(kept);
  }
}

}  // namespace

void optimise(Draft& draft) {
  join_stretches(draft.code.stretches);
  keep_pieces_in_registers(draft);
  Propagation(draft).run();
  drop_unread(draft.code);
  skip_temporaries(draft.code);
}

}  // namespace warpstep::lockstep
