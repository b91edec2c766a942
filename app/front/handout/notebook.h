// A lesson's exercise as a Jupyter notebook that checks the answer.
#pragma once

#include <string>

#include "core/course/lesson.h"

namespace warpstep::cli {

/// The text of an .ipynb file. `lesson` must have an exercise. If it is not one that Warpstep ships, the notebook
/// carries the files that the check needs, and so its solution. `requirement` is what pip is to install where Warpstep
/// is missing, such as a wheel's URL. If that is empty, the notebook asks for the wheel.
std::string exercise_notebook(const course::Lesson& lesson, bool is_shipped, const std::string& requirement);

}  // namespace warpstep::cli
