// The JSON report of `warpstep run`. docs/commands.md describes its keys.
#pragma once

#include "front/report/speed_report.h"
#include "live/local/run.h"

namespace warpstep::cli {

/// `trace` is finished, or has no steps when the program did not compile.
std::string make_report(const Program& program, const session::Trace& trace, DeviceKind device,
                        const std::optional<SpeedReport>& speed);

}  // namespace warpstep::cli
