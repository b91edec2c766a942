// Ties a lesson's prose to the steps of a run, and checks a lesson against what really happened.
#pragma once

#include "course/lesson.h"
#include "model/finding.h"

namespace warpstep::course {

/// For each step, its note or null. Later steps never change the answer for earlier ones.
std::vector<const Note*> place_notes(const Variant& variant, const Sources& sources, const Steps& steps);

/// What is wrong with a program of a lesson, given its finished run. Each line starts with the file and line to mend.
std::vector<std::string> check_variant(const Lesson& lesson, const Variant& variant, const Sources& sources,
                                       const Steps& steps, const std::vector<Finding>& findings);

}  // namespace warpstep::course
