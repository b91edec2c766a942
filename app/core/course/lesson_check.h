// Checks a lesson against what really happened. Each problem starts with the file and the line to mend.
#pragma once

#include "core/course/quotes.h"
#include "core/model/finding.h"

namespace warpstep::course {

/// `run` is the program's whole run.
std::vector<std::string> check_variant(const Lesson& lesson, const Variant& variant, const RunMoment& run,
                                       const std::vector<Finding>& findings);
std::vector<std::string> check_parameters(const Lesson& lesson);

/// "FILE:LINE: problem", for a line of lesson.toml.
std::string problem_at(const Lesson& lesson, int line, const std::string& problem);

}  // namespace warpstep::course
