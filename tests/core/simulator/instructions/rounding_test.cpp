// The simulator's own arithmetic against the processor's and the C library's.
#include "core/simulator/instructions/rounding.h"

#include <cfenv>
#include <random>

#include "core/simulator/instructions/elementary.h"
#include "support/basics.h"
#include "support/properties.h"

namespace warpstep::testing {
namespace {

using simulator::Rounding;

/// Its bits have long runs, and its exponent is often extreme or near zero, so ties, carries and underflow are common.
template <class T>
T awkward(std::mt19937_64& random) {
  constexpr int fraction_bits = std::numeric_limits<T>::digits - 1;
  constexpr std::uint64_t top = 2 * std::numeric_limits<T>::max_exponent - 1;
  const std::uint64_t near = random() % (std::uint64_t{1} << random() % 7);
  const std::uint64_t field =
      std::array{near, top - near, top / 2 + near, top / 2 - near, top / 4 - near / 2, random() % top}[random() % 6];
  const std::uint64_t bits = random();
  const std::uint64_t run = ~std::uint64_t{0} >> random() % 64;
  const std::uint64_t fraction = std::array{bits, bits | run, bits & ~run, run, ~run, std::uint64_t{0}}[random() % 6];
  return simulator::from_bits<T>((random() % 2 * (top + 1) + field) << fraction_bits |
                                 fraction >> (64 - fraction_bits));
}

/// Compares `ours` with what `compute` gives while the processor rounds that way.
template <class T>
bool is_as_processor(Rounding rounding, T ours, const auto& compute) {
  std::fesetround(std::array{FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD}[static_cast<int>(rounding)]);
  const volatile T theirs = compute();
  std::fesetround(FE_TONEAREST);
  return std::isnan(ours) ? std::isnan(theirs) : simulator::to_bits(ours) == simulator::to_bits<T>(theirs);
}

template <class T>
void check_operations(std::mt19937_64& random, Rounding rounding) {
  using namespace simulator;
  const volatile T a = awkward<T>(random);
  const volatile T b = awkward<T>(random);
  const volatile T c = random() % 4 == 0 ? -a * b : awkward<T>(random);
  const std::uint64_t shift = random() % 64;
  const volatile std::uint64_t natural = to_bits(awkward<double>(random)) << 12U >> shift | random() % 2;
  const volatile auto integer = static_cast<std::int64_t>(random() % 2 == 0 ? natural : -natural);
  const auto expect = [&](const char* name, T ours, const auto& compute) {
    if (is_as_processor(rounding, ours, compute)) return;
    ADD_FAILURE() << name << " in direction " << static_cast<int>(rounding) << std::hexfloat << " of " << a << ", " << b
                  << ", " << c << " or " << natural;
  };
  if constexpr (std::same_as<T, double>) {
    expect("fma", fused(a, b, c, rounding), [&] { return std::fma(a, b, c); });
    expect("add", rounded_sum(a, c, rounding), [&] { return a + c; });
    expect("div", quotient(a, b, rounding), [&] { return a / b; });
    expect("sqrt", root(a, rounding), [&] { return std::sqrt(a); });
  } else {
    expect("fma", single(sticky_sum(double{a} * b, c, rounding), rounding), [&] { return std::fma(a, b, c); });
    expect("div", single(double{a} / b, rounding), [&] { return a / b; });
    expect("sqrt", single(std::sqrt(double{a}), rounding), [&] { return std::sqrt(a); });
  }
  expect("cvt.u64", rounded_to<T>(natural, rounding), [&] { return static_cast<T>(natural); });
  expect("cvt.s64", rounded_to<T>(integer, rounding), [&] { return static_cast<T>(integer); });
}

}  // namespace

TEST(Rounding, EachDirectionIsTheProcessors) {
  for_all(100, [] {
    std::mt19937_64 random(pick(SIZE_MAX));
    for (int i = 0; i < 1000; ++i) {
      check_operations<float>(random, static_cast<Rounding>(i % 4));
      check_operations<double>(random, static_cast<Rounding>(i % 4));
    }
  });
}

TEST(Rounding, ElementaryFunctionsAreFarMoreExactThanAFloat) {
  namespace elementary = simulator::elementary;
  for (std::uint64_t bits = 0; bits <= UINT32_MAX; bits += 0x8003) {
    const double x = simulator::from_bits<float>(bits);
    const auto is_near = [&](double ours, double exact, double slack = 0) {
      return static_cast<float>(ours) == static_cast<float>(exact) || (std::isnan(ours) && std::isnan(exact)) ||
             std::abs(ours - exact) <= 1e-10 * std::abs(exact) + slack;
    };
    ASSERT_TRUE(is_near(elementary::exp2(x), std::exp2(x)) && is_near(elementary::log2(x), std::log2(x)) &&
                is_near(elementary::tanh(x), std::tanh(x)) &&
                is_near(elementary::sin(x), std::sin(x), 1e-15 * std::abs(x)) &&
                is_near(elementary::cos(x), std::cos(x), 1e-15 * std::abs(x)))
        << x;
  }
}

}  // namespace warpstep::testing
