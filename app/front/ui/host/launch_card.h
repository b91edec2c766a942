// A launch's shape against the limits that the device reported.
#pragma once

#include "core/model/call.h"
#include "front/ui/kit/painter.h"

namespace warpstep::ui {

/// Ignores the height of `area`, and returns the height that it took.
float draw_launch_card(const Painter& painter, Rect area, const Launch& launch, const DeviceInfo& device);

}  // namespace warpstep::ui
