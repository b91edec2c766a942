// 9.7.3 Floating-Point Instructions with .rz, .rm or .rp.
#include "core/simulator/instructions/rows.h"

namespace warpstep::simulator {
namespace {

// Each operation has two forms. That of doubles rounds its result. That of floats returns a double which rounds as the
// exact result would: a product is exact, and an inexact quotient or root is never close enough to a float to seem one.

struct Fused {
  static constexpr std::size_t sources = 3;
  static double of(Rounding rounding, float a, float b, float c) { return sticky_sum(double{a} * b, c, rounding); }
  static double of(Rounding rounding, double a, double b, double c) { return fused(a, b, c, rounding); }
};

template <int sign>
struct Sum {
  static constexpr std::size_t sources = 2;
  static double of(Rounding rounding, float a, float b) { return sticky_sum(a, sign * b, rounding); }
  static double of(Rounding rounding, double a, double b) { return rounded_sum(a, sign * b, rounding); }
};

struct Product {
  static constexpr std::size_t sources = 2;
  static double of(Rounding /*rounding*/, float a, float b) { return double{a} * b; }
  static double of(Rounding rounding, double a, double b) { return fused(a, b, std::copysign(0.0, a * b), rounding); }
};

struct Quotient {
  static constexpr std::size_t sources = 2;
  static double of(Rounding /*rounding*/, float a, float b) { return double{a} / b; }
  static double of(Rounding rounding, double a, double b) { return quotient(a, b, rounding); }
};

struct Reciprocal {
  static constexpr std::size_t sources = 1;
  template <class T>
  static double of(Rounding rounding, T a) {
    return Quotient::of(rounding, T(1), a);
  }
};

struct Root {
  static constexpr std::size_t sources = 1;
  static double of(Rounding /*rounding*/, float a) { return std::sqrt(double{a}); }
  static double of(Rounding rounding, double a) { return root(a, rounding); }
};

template <class Operation, class T>
void directed(Warp& warp, const Op& op, LaneMask lanes) {
  auto results = [&]<std::size_t... index>(std::index_sequence<index...>) {
    const std::array<Lanes<T>, Operation::sources> sources = {read_number<T>(warp, op, index + 1)...};
    return each_lane([&](U32 lane) { return Operation::of(op.rounding, sources[index][lane]...); });
  }(std::make_index_sequence<Operation::sources>());
  if constexpr (std::same_as<T, float>) {
    write_number(warp, op, singles(op, results), lanes);
  } else {
    choose_nans(warp, op, Operation::sources, results);
    write_number(warp, op, results, lanes);
  }
}

template <class Operation, Rounding rounding>
struct InSinglePrecision {
  float operator()(auto... sources) const { return single(Operation::of(rounding, sources...), rounding); }
};

template <class Operation>
void operation(Decoder& decoder) {
  decoder.bind(Operation::sources, decoder.type());
  decoder.bind_float_modifiers();
  decoder.op.run = select(Floats(), decoder.type(), []<class T>(T) { return best_copy<directed<Operation, T>>(); });
}

/// For those that the math library uses, in expf and roundf for example. Lockstep gets a formula for them.
template <class Operation, class... Source>
void frequent_operation(Decoder& decoder) {
  operation<Operation>(decoder);
  Op& op = decoder.op;
  const auto fits = [&](Slot& slot) { return decoder.fit(slot, sizeof(float)); };
  if (!stands_for<float>(decoder.type()) || op.flush_subnormals || op.saturate ||
      !std::all_of(op.slots.begin(), op.slots.begin() + 1 + Operation::sources, fits))
    return;
  op.formula = with_direction(op.rounding, []<class Direction>(Direction) {
    return formula_of<InSinglePrecision<Operation, Direction::value>, float, Source...>;
  });
}

void divide(Decoder& decoder) {
  operation<Quotient>(decoder);
  decoder.op.variant = 1;  // See choose_nans.
}

}  // namespace

void directed_row(Decoder& decoder) {
  static const OpcodeTable rows = {
      {"add", frequent_operation<Sum<1>, float, float>},
      {"sub", operation<Sum<-1>>},
      {"mul", operation<Product>},
      {"fma", frequent_operation<Fused, float, float, float>},
      {"mad", operation<Fused>},
      {"div", divide},
      {"rcp", operation<Reciprocal>},
      {"sqrt", operation<Root>},
  };
  allow(decoder, decoder.in.has("f32") ? "rz rm rp ftz sat" : "rz rm rp");
  rows.at(decoder.in.opcode)(decoder);
}

}  // namespace warpstep::simulator
