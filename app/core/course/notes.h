// Ties a lesson's prose to the steps of a run.
#pragma once

#include <span>

#include "core/course/lesson.h"

namespace warpstep::course {

/// For each step, its note or null. Later steps never change the answer for earlier ones.
std::vector<const Note*> place_notes(const Variant& variant, const Sources& sources,
                                     std::span<const std::shared_ptr<const Step>> steps);

/// The note of the last of those steps, or null.
const Note* note_at(const Variant& variant, const Sources& sources, std::span<const std::shared_ptr<const Step>> steps);

}  // namespace warpstep::course
