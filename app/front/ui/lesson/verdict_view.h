// What the checker made of an answer: each case, its faults, and a map of its wrong cells.
#pragma once

#include "core/course/verdict.h"
#include "front/ui/kit/prose.h"

namespace warpstep::ui {

/// Returns the case that the learner asked to step through.
std::optional<std::size_t> draw_verdict(Column& column, const course::Verdict& verdict);

}  // namespace warpstep::ui
