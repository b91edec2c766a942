// How the tensor cores of compute capability 9.0 add up products of floats, which the PTX manual leaves open.
//
// The products are exact, and not normalised. They and the accumulator are aligned to the greatest exponent among
// them, cut off 25 bits below it, and added as integers. The sum is rounded towards zero to a float, or to the nearest
// half. A zero is always positive.
#include "core/simulator/instructions/matrices.h"
#include "core/simulator/instructions/narrow_floats.h"

namespace warpstep::simulator {
namespace {

constexpr int kept_bits = 25;
constexpr int least_exponent = -133;
constexpr int exponent_of_zero = -1000;
constexpr U32 columns_at_once = 8;

template <class T>
using Cells = std::array<T, FragmentForm::max_cells>;

/// Each element as `significand * 2^exponent`. One that is not finite has a significand of 0.
struct SplitFloats {
  Cells<float> significands;
  Cells<int> exponents;
  bool are_finite = true;

  SplitFloats(const Matrix& matrix, U32 count, FloatFormat format, U32 shift = 0) {
    const float unit = 1.0F / static_cast<float>(format.least_normal());
    U32 greatest = 0;
    for (U32 cell = 0; cell < count; ++cell) {
      const U32 bits = static_cast<U32>(matrix.cells[cell]) >> shift;
      const U32 magnitude = bits & format.nan();
      greatest = std::max(greatest, magnitude);
      const int field = std::max(static_cast<int>(magnitude >> format.fraction_bits), 1);
      const int units =
          magnitude > format.greatest() ? 0 : static_cast<int>(magnitude) - ((field - 1) << format.fraction_bits);
      significands[cell] = static_cast<float>((bits & format.sign()) != 0 ? -units : units) * unit;
      exponents[cell] = units == 0 ? exponent_of_zero : field - format.bias();
    }
    are_finite = greatest <= format.greatest();
  }
};

S32 aligned(float significand, int below_greatest) {
  constexpr int far_below = -100;
  return static_cast<S32>(significand *
                          std::bit_cast<float>((std::max(kept_bits + below_greatest, far_below) + 127) << 23));
}

U32 encoded_sum(Element element, double sum) {
  const FloatFormat format = element == Element::f16 ? format::f16 : format::f32;
  const double magnitude = std::abs(sum);
  if (element == Element::f32 && magnitude >= FLT_MIN) {
    const double cut = from_bits<double>(to_bits(sum) & ~low_bits(DBL_MANT_DIG - FLT_MANT_DIG));
    return to_bits(static_cast<float>(cut));
  }
  const U32 bits = narrowed(format, sum, element == Element::f16 ? Rounding::nearest : Rounding::towards_zero);
  return bits == format.sign() ? 0 : bits;
}

class Product {
 public:
  /// Of `a` and `b`, whose elements are all `element`.
  Product(const MatrixPlan& plan, const Matrix& a, const Matrix& b, Element element)
      : rows_(plan.fragments[0].form.rows),
        depth_(plan.fragments[0].form.columns),
        columns_(plan.fragments[1].form.columns),
        format_(element == Element::f16    ? format::f16
                : element == Element::bf16 ? format::bf16
                                           : format::tf32),
        shift_(element == Element::tf32 ? format::f32.width() - format::tf32.width() : 0),
        a_(a),
        b_(b),
        left_(a, rows_ * depth_, format_, shift_),
        right_(b, depth_ * columns_, format_, shift_) {}

  /// Adds the terms of these steps along k to `sums`, in one go.
  void add(std::span<const U32> steps, Element element, Matrix& sums) const {
    const SplitFloats starts(sums, rows_ * columns_, element == Element::f16 ? format::f16 : format::f32);
    const bool are_finite = left_.are_finite && right_.are_finite && starts.are_finite;
    for (U32 first = 0; first < rows_ * columns_; first += columns_at_once) {
      const auto finite = add_row(steps, starts, first);
      for (U32 i = 0; i < columns_at_once; ++i) {
        U64& sum = sums.cells[first + i];
        const double plain = are_finite ? 0 : plain_sum(steps, first + i, value_of(element, sum));
        sum = encoded_sum(element, std::isfinite(plain) ? finite[i] : plain);
      }
    }
  }

 private:
  std::array<double, columns_at_once> add_row(std::span<const U32> steps, const SplitFloats& starts, U32 first) const {
    const U32 row = first / columns_ * depth_;
    const U32 column = first % columns_;
    const auto exponent = [&](U32 k, U32 i) {
      return left_.exponents[row + k] + (&right_.exponents[k * columns_ + column])[i];
    };
    std::array<int, columns_at_once> greatest;
    for (U32 i = 0; i < columns_at_once; ++i) greatest[i] = std::max(starts.exponents[first + i], least_exponent);
    for (const U32 k : steps) {
#pragma GCC unroll 1
      for (U32 i = 0; i < columns_at_once; ++i) greatest[i] = std::max(greatest[i], exponent(k, i));
    }
    // Sixteen products just fit, without the accumulator.
    std::array<S32, columns_at_once> products{};
    for (const U32 k : steps) {
      const float* factors = &right_.significands[k * columns_ + column];
#pragma GCC unroll 1
      for (U32 i = 0; i < columns_at_once; ++i)
        products[i] += aligned(left_.significands[row + k] * factors[i], exponent(k, i) - greatest[i]);
    }
    std::array<double, columns_at_once> sums;
    for (U32 i = 0; i < columns_at_once; ++i) {
      const double start = aligned(starts.significands[first + i], starts.exponents[first + i] - greatest[i]);
      sums[i] = (start + products[i]) * from_bits<double>(static_cast<U64>(greatest[i] - kept_bits + 1023) << 52U);
    }
    return sums;
  }

  /// It is finite if all its inputs are.
  double plain_sum(std::span<const U32> steps, U32 cell, double sum) const {
    for (const U32 k : steps) {
      sum += widened(format_, a_.cells[cell / columns_ * depth_ + k] >> shift_) *
             widened(format_, b_.cells[k * columns_ + cell % columns_] >> shift_);
    }
    return sum;
  }

  U32 rows_;
  U32 depth_;
  U32 columns_;
  FloatFormat format_;
  U32 shift_;
  const Matrix& a_;
  const Matrix& b_;
  SplitFloats left_;
  SplitFloats right_;
};

Matrix converted(const Matrix& matrix, const FragmentForm& form, FloatFormat to) {
  Matrix made(form);
  for (U32 cell = 0; cell < form.cells(); ++cell)
    made.cells[cell] = narrowed(to, value_of(form.element, matrix.cells[cell]));
  return made;
}

/// Floats of eight bits are widened, and multiplied as halves in two goes. C is added afterwards, as any float is.
Matrix multiply_small_floats(const MatrixPlan& plan, const Matrix& a, const Matrix& b, const Matrix& c) {
  static constexpr std::array<U32, 32> steps = {0, 1, 4, 5, 8,  9,  12, 13, 16, 17, 20, 21, 24, 25, 28, 29,
                                                2, 3, 6, 7, 10, 11, 14, 15, 18, 19, 22, 23, 26, 27, 30, 31};
  const Matrix left = converted(a, plan.fragments[0].form, format::f16);
  const Matrix right = converted(b, plan.fragments[1].form, format::f16);
  const Product product(plan, left, right, Element::f16);
  const FragmentForm& form = plan.fragments[3].form;
  Matrix d(form);
  for (const U32 first : {0, 16})
    product.add(std::span(steps).subspan(first, plan.fragments[0].form.columns / 2), Element::f32, d);
  for (U32 cell = 0; cell < form.cells(); ++cell) {
    const float sum = from_bits<float>(d.cells[cell]) + from_bits<float>(c.cells[cell]);
    d.cells[cell] = bits_of_result(sum);
  }
  return d;
}

}  // namespace

Matrix multiply_floats(const MatrixPlan& plan, const Matrix& a, const Matrix& b, const Matrix& c) {
  static constexpr auto steps = [] {
    Lanes<U32> all{};
    for (U32 k = 0; k < all.size(); ++k) all[k] = k;
    return all;
  }();
  const FragmentForm& left = plan.fragments[0].form;
  if (size_of(left.element) == 1) return multiply_small_floats(plan, a, b, c);
  const FragmentForm& start = plan.fragments[2].form;
  const FragmentForm& result = plan.fragments[3].form;
  // Where C and D differ in type, the sum is made in floats.
  const bool is_mixed = start.element != result.element;
  Matrix d(result);
  std::copy_n((is_mixed ? converted(c, start, format::f32) : c).cells.begin(), result.cells(), d.cells.begin());
  vectorised([&] {
    const Product product(plan, a, b, left.element);
    for (U32 k = 0; k < left.columns; k += plan.terms_at_once)
      product.add(std::span(steps).subspan(k, plan.terms_at_once), is_mixed ? Element::f32 : result.element, d);
  });
  if (!is_mixed || result.element == Element::f32) return d;
  return converted(d, start, format::f16);
}

}  // namespace warpstep::simulator
