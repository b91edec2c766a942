#pragma once

#include <cstdint>
#include <vector>

namespace warpstep {

using Bytes = std::vector<std::uint8_t>;

}  // namespace warpstep
