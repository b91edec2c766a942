// cvt, from 9.7.9 Data Movement and Conversion Instructions. The scheduler has set the rounding direction.
#include <limits>
#include <utility>

#include "simulator/instructions/lanewise.h"

namespace warpstep::simulator {
namespace {

using Convertible = Types<U8, U16, U32, U64, S8, S16, S32, S64, float, double>;

template <class To, class From>
To saturated(From value) {
  constexpr To least = std::numeric_limits<To>::min();
  constexpr To most = std::numeric_limits<To>::max();
  if constexpr (std::floating_point<From>) {
    // NaN gives zero, but only the top bit when either side is 64 bits wide.
    if (std::isnan(value)) return sizeof(To) == 8 || sizeof(From) == 8 ? To(U64{1} << (width_of<To> - 1)) : 0;
    constexpr From past_most = From(2) * From(To{1} << (std::numeric_limits<To>::digits - 1));
    return value <= From(least) ? least : value >= past_most ? most : To(value);
  } else {
    return std::cmp_less(value, least) ? least : std::cmp_greater(value, most) ? most : To(value);
  }
}

/// The variant is set when the value is first rounded to a whole number.
template <class To, class From>
void convert(Warp& warp, const Op& op, LaneMask lanes) {
  auto values = read_number<From>(warp, op, 1);
  if constexpr (std::floating_point<From>) {
    if (op.variant != 0) values = each_lane([&](U32 lane) { return std::nearbyint(values[lane]); });
  }
  if constexpr (std::integral<To>) {
    if (std::floating_point<From> || op.saturate) {
      write(warp, op.slots[0], each_lane([&](U32 lane) { return saturated<To>(values[lane]); }), lanes);
      return;
    }
  }
  write_number(warp, op, each_lane([&](U32 lane) { return static_cast<To>(values[lane]); }), lanes);
}

void cvt(Decoder& decoder) {
  const ptx::Instruction& in = decoder.in;
  decoder.bind(1, decoder.type(1));
  decoder.bind_float_modifiers();
  decoder.op.variant = in.has("rni") || in.has("rzi") || in.has("rmi") || in.has("rpi") ? 1 : 0;
  decoder.op.run = select(Convertible(), decoder.type(0), [&]<class To>(To) {
    return select(Convertible(), decoder.type(1), []<class From>(From) -> Handler { return convert<To, From>; });
  });
}

}  // namespace

void add_conversion(OpcodeTable& table) { table.insert({"cvt", cvt}); }

}  // namespace warpstep::simulator
