// A finished run, told on a page step by step.
#pragma once

#include "core/model/program.h"
#include "core/session/trace.h"
#include "front/handout/markup.h"

namespace warpstep::cli {

/// For a lesson's program, the steps with a note; with no `variant`, the first few hundred. Those with a finding and
/// the last are always told. Each question is numbered on from `answers`, and adds its answer to them.
Html tell_run(const Sources& sources, const session::Trace& trace, const course::Variant* variant,
              std::vector<Html>& answers);

}  // namespace warpstep::cli
