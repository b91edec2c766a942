// wmma.mma and mma. The fragments are A, B, C and D.
#include "core/simulator/instructions/matrices.h"
#include "core/simulator/instructions/narrow_floats.h"
#include "core/simulator/instructions/rounding.h"
#include "core/simulator/probes.h"
#include "core/simulator/whole_warp.h"

namespace warpstep::simulator {
namespace {

/// What is counted in a product of single bits.
enum class BitProduct : U8 { both, either };

bool is_integer(Element element) { return element >= Element::s8; }

/// Calls `sum(row of A, column of B, element of C)` for each element of D. The first two take a step along k.
Matrix multiply_with(const MatrixPlan& plan, const Matrix& a, const Matrix& b, const Matrix& c, const auto& sum) {
  const FragmentForm& form = plan.fragments[3].form;
  const U32 depth = plan.fragments[0].form.columns;
  Matrix d(form);
  for (U32 row = 0; row < form.rows; ++row) {
    for (U32 column = 0; column < form.columns; ++column) {
      const U32 cell = row * form.columns + column;
      d.cells[cell] = sum([&](U32 k) { return a.cells[row * depth + k]; },
                          [&](U32 k) { return b.cells[k * form.columns + column]; }, c.cells[cell]);
    }
  }
  return d;
}

Matrix multiply_integers(const Op& op, const Matrix& a, const Matrix& b, const Matrix& c) {
  const MatrixPlan& plan = *op.operands->plan;
  const Element left = plan.fragments[0].form.element;
  const Element right = plan.fragments[1].form.element;
  const U32 width = 8 / numbers_in(left);
  const auto number = [&](Element element, U64 byte, U32 shift) -> S64 {
    const U64 sign = element == Element::s8 || element == Element::s4 ? 1U << (width - 1) : 0;
    return static_cast<S64>((byte >> shift & low_bits(width)) ^ sign) - static_cast<S64>(sign);
  };
  const bool is_xor = static_cast<BitProduct>(op.variant) == BitProduct::either;
  return multiply_with(plan, a, b, c, [&](const auto& row, const auto& column, U64 start) -> U32 {
    S64 sum = static_cast<S32>(start);
    for (U32 k = 0; k < plan.fragments[0].form.columns; ++k) {
      if (left == Element::b1) {
        sum += std::popcount(is_xor ? row(k) ^ column(k) : row(k) & column(k));
        continue;
      }
      for (U32 shift = 0; shift < 8; shift += width)
        sum += number(left, row(k), shift) * number(right, column(k), shift);
    }
    return op.saturate ? std::clamp<S64>(sum, INT32_MIN, INT32_MAX) : sum;
  });
}

/// As a chain of fused multiply-adds.
Matrix multiply_doubles(const Op& op, const Matrix& a, const Matrix& b, const Matrix& c) {
  const MatrixPlan& plan = *op.operands->plan;
  return multiply_with(plan, a, b, c, [&](const auto& row, const auto& column, U64 sum) {
    for (U32 k = 0; k < plan.fragments[0].form.columns; ++k) {
      const std::array sources = {column(k), sum, row(k)};
      const double next =
          fused(from_bits<double>(row(k)), from_bits<double>(column(k)), from_bits<double>(sum), op.rounding);
      sum = to_bits(next);
      if (!std::isnan(next)) continue;
      const auto nan = std::ranges::find_if(sources, [](U64 bits) { return std::isnan(from_bits<double>(bits)); });
      sum = nan != sources.end() ? *nan | double_quiet_bit : double_nan;
    }
    return sum;
  });
}

/// Gives the elements of an operand that were never set their origin, which is this operation.
void look_at(Warp& warp, const Op& op, LaneMask lanes, U32 operand, Matrix& matrix) {
  std::optional<U8> mark;
  for (Unset& unset : matrix.unset) {
    if (!unset || unset.mark != shadow::never_written) continue;
    const auto describe = [&] { return UnsetRead{{Storage::fragment, operand}, warp.describe(op, first_lane(lanes))}; };
    if (!mark) mark = warp.is_trusted(op) ? shadow::written : warp.grid->origins.add(warp.site(op), operand, describe);
    unset = *mark == shadow::written ? Unset() : Unset{unset.bytes, *mark};
  }
}

/// An element of D has no value if one in its row of A or its column of B has none, so padding spoils only padding.
void follow_unset(const MatrixPlan& plan, const Matrix& a, const Matrix& b, const Matrix& c, Matrix& d) {
  const FragmentForm& form = plan.fragments[3].form;
  const U32 depth = plan.fragments[0].form.columns;
  const auto first_in = [&](const Matrix& matrix, U32 start, U32 step, U32 count) {
    for (U32 i = 0; i < count && !matrix.unset.empty(); ++i) {
      if (const Unset unset = matrix.unset[start + i * step]) return unset;
    }
    return Unset();
  };
  for (U32 cell = 0; cell < form.cells(); ++cell) {
    Unset unset = first_in(c, cell, 0, 1);
    if (!unset) unset = first_in(a, cell / form.columns * depth, 1, depth);
    if (!unset) unset = first_in(b, cell % form.columns, form.columns, depth);
    if (unset) d.set_unset(cell, {UINT8_MAX, static_cast<U8>(unset.mark | Unset::computed)});
  }
}

/// Tells of the first sum of finite numbers that a `half` cannot hold. The operation's concern is about slot 0.
void check_range(Warp& warp, const Op& op, LaneMask lanes, const std::array<Matrix, 3>& sources, const Matrix& d) {
  const std::vector<Fragment>& fragments = op.operands->plan->fragments;
  const auto is_finite = [](U64 half) { return (half & format::f16.nan()) <= format::f16.greatest(); };
  const Fragment& result = fragments[3];
  if (std::all_of(d.cells.begin(), d.cells.begin() + result.form.cells(), is_finite) || !d.unset.empty()) return;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    if (!std::all_of(sources[i].cells.begin(), sources[i].cells.begin() + fragments[i].form.cells(), is_finite)) return;
  }
  for (U32 index = 0; index < result.cells.size(); ++index) {
    const LaneMask infinite =
        lanes & lanes_where([&](U32 lane) { return !is_finite(d.cells[result.cells[index][lane]]); });
    if (infinite == 0) continue;
    Op part = op;
    part.slots[0] = result.registers[index / 2];
    return for_each_frame(warp, lane_bit(first_lane(infinite)),
                          [&](LaneMask here) { raise_doubt(warp, part, here & infinite); });
  }
}

void multiply(Warp& warp, const Op& op, LaneMask lanes) {
  const MatrixPlan& plan = *op.operands->plan;
  const std::vector<Fragment>& fragments = plan.fragments;
  warp.grid->tell(&Observer::on_warp_sync, warp.actor(op, lanes), lanes == warp.live);
  std::array sources = {fragments[0].gather(warp, lanes), fragments[1].gather(warp, lanes),
                        fragments[2].gather(warp, lanes)};
  const auto& [a, b, c] = sources;
  const Element element = fragments[0].form.element;
  Matrix d = element == Element::f64 ? multiply_doubles(op, a, b, c)
             : is_integer(element)   ? multiply_integers(op, a, b, c)
                                     : multiply_floats(plan, a, b, c);
  if (!a.unset.empty() || !b.unset.empty() || !c.unset.empty()) {
    for (U32 i = 0; i < sources.size(); ++i) look_at(warp, op, lanes, i, sources[i]);
    follow_unset(plan, a, b, c, d);
  }
  fragments[3].deal(warp, d, lanes);
  if (op.concern != nullptr && warp.grid->follower != nullptr) check_range(warp, op, lanes, sources, d);
  const std::function<MatrixStep()> describe = [&] {
    MatrixStep step{MatrixDeed::product};
    for (U32 i = 0; i < fragments.size(); ++i) step.matrices.push_back(fragments[i].values(i < 3 ? sources[i] : d));
    return step;
  };
  warp.grid->tell(&Observer::on_matrix, warp.actor(op, lanes), describe);
}

/// Whether hardware has a product of these types.
bool go_together(Element a, Element b, Element c, Element d) {
  using enum Element;
  const auto is_small_float = [](Element one) { return one == e4m3 || one == e5m2; };
  if (is_integer(a))
    return a != s32 && b != s32 && is_integer(b) && numbers_in(a) == numbers_in(b) && c == s32 && d == s32;
  if (a == f16) return b == f16 && (c == f16 || c == f32) && (d == f16 || d == f32);
  const bool are_alike = is_small_float(a) ? is_small_float(b) : a == b && a != f32;
  return are_alike && c == d && d == (a == f64 ? f64 : f32);
}

}  // namespace

void matrix_product(Decoder& decoder) {
  MatrixDecoder matrices(decoder, MatrixDeed::product, best_copy<multiply>());
  matrices.allow_only({"mma", "row", "col", "satfinite", "rn", "rz", "rm", "rp", "xor", "and", "popc"});
  // They come as D, A, B and C, but wmma leaves out those of A and B if they are halves.
  std::vector<Element> types = matrices.elements();
  if (types.size() == 2) types = {types[0], Element::f16, Element::f16, types[1]};
  if (types.size() != 4 || !go_together(types[1], types[2], types[3], types[0])) throw Undecodable();
  const MatrixShape shape = matrices.shape();
  matrices.add_source(decoder.operand(1), FragmentForm::of(MatrixRole::a, types[1], shape));
  matrices.add_source(decoder.operand(2), FragmentForm::of(MatrixRole::b, types[2], shape));
  matrices.add_source(decoder.operand(3), FragmentForm::of(MatrixRole::accumulator, types[3], shape));
  matrices.add_result(decoder.operand(0), FragmentForm::of(MatrixRole::accumulator, types[0], shape));
  const bool is_split = decoder.in.opcode == "wmma" && types[1] == Element::tf32;
  matrices.plan().terms_at_once = is_split ? shape.k / 2 : std::min(shape.k, 16U);
  static const Concern range_of_halves{Doubt::not_finite, "mma", {}, {NumberKind::floating, 2, 0, true}};
  if (types[0] == Element::f16 && types[3] == Element::f16) decoder.op.concern = &range_of_halves;
  decoder.bind_float_modifiers();
  decoder.op.saturate = decoder.in.has("satfinite");
  decoder.op.variant = static_cast<U8>(decoder.in.has("xor") ? BitProduct::either : BitProduct::both);
  if (decoder.op.saturate && !is_integer(types[1])) throw Undecodable();
}

}  // namespace warpstep::simulator
