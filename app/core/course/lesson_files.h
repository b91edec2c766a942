// What must be copied for a lesson to open elsewhere.
#pragma once

#include <set>

#include "core/course/lesson.h"

namespace warpstep::course {

/// lesson.toml and the files that it names. Whatever else is in its folder may not be meant for the class.
inline std::set<std::filesystem::path> files_of(const Lesson& lesson) {
  std::set<std::filesystem::path> files = {lesson.file};
  for (const Variant& variant : lesson.variants) files.insert(variant.source);
  if (lesson.exercise) files.insert({lesson.exercise->starter, lesson.exercise->solution});
  return files;
}

}  // namespace warpstep::course
