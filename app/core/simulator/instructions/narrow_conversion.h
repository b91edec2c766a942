// cvt to or from a floating-point type that is narrower than f32.
#pragma once

#include "core/simulator/decoder.h"

namespace warpstep::simulator {

void narrow_conversion_row(Decoder& decoder);

}  // namespace warpstep::simulator
