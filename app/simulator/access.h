// From a warp's addresses to the bytes behind them.
#pragma once

#include "simulator/warp.h"

namespace warpstep::simulator {

using Pointers = Lanes<std::uint8_t*>;

/// The generic address of each lane's access: slot 0, plus the operation's offset, in the operation's state space.
Lanes<DeviceAddress> generic_addresses(const Warp& warp, const Op& op);

/// Checks a whole warp's access and tells the observers. Ends the launch where hardware would. Returns the lanes that
/// have a pointer; the others strayed where hardware says nothing.
LaneMask resolve(Warp& warp, const Op& op, const Lanes<DeviceAddress>& addresses, LaneMask lanes, std::uint32_t size,
                 AccessKind kind, Pointers& pointers);

}  // namespace warpstep::simulator
