// The views of a launch's inside.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace warpstep::session {

enum class KernelView : std::uint8_t { grid, warp, speed, races };

inline std::optional<KernelView> kernel_view_named(std::string_view name) {
  using enum KernelView;
  if (name == "grid" || name == "warp") return name == "grid" ? grid : warp;
  if (name == "speed" || name == "races") return name == "speed" ? speed : races;
  return std::nullopt;
}

}  // namespace warpstep::session
