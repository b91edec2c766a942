// Reads memory as one lane sees it, without the launch noticing.
#pragma once

#include "core/simulator/warp.h"

namespace warpstep::replay {

/// Up to eight bytes at a generic address. Empty where there is no memory, or it was never written.
std::optional<std::uint64_t> peek(const simulator::Warp& warp, std::uint32_t lane, Address address, std::uint64_t size);

}  // namespace warpstep::replay
