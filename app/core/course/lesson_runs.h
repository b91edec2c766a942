// Every run that a learner can ask of a lesson without editing it. A site has a recording of each.
#pragma once

#include "core/course/lesson.h"
#include "core/model/program.h"

namespace warpstep::course {

/// By the parameter's name. Only those that differ from the program's own are here.
using SliderValues = std::map<std::string, std::int64_t>;

struct LessonRun {
  std::optional<std::size_t> variant;  ///< Empty for the exercise's starter.
  SliderValues values;
};

/// Differs for each run of a course.
std::string name_of(const Lesson& lesson, const LessonRun& run);
/// Throws UserError.
std::vector<LessonRun> runs_of(const Lesson& lesson);

/// Writes a copy of the first source into `folder` with those values in it, and makes the request use that.
void apply_values(const SliderValues& values, const Lesson& lesson, const std::filesystem::path& folder,
                  BuildRequest& build);

}  // namespace warpstep::course
