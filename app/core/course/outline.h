// The course as a whole: its chapters, where the learner stands in it, and what comes next.
#pragma once

#include "core/course/progress.h"

namespace warpstep::course {

/// A lesson with no exercise is passed once all its programs have been stepped to their ends.
enum class Standing : std::uint8_t { fresh, begun, passed };

struct Chapter {
  std::string name;
  std::vector<std::size_t> lessons;
  std::size_t passed = 0;
};

/// What "Continue" opens.
struct NextUp {
  std::size_t lesson = 0;
  std::optional<RecentFolder> folder;  ///< Set, in place of `lesson`, for one that is not in the list.
  std::optional<Bookmark> place;       ///< Without one, the lesson starts from its beginning.
};

/// All indices are into the list that it was made from.
struct Outline {
  std::vector<Standing> standings;
  std::vector<Chapter> chapters;  ///< In the order of their first lessons. Lessons that name none share one.
  std::size_t passed = 0;
  std::optional<NextUp> next;  ///< Empty when all is passed.
  bool is_newcomer = true;
};

Standing standing_of(const Lesson& lesson, const Progress& progress);
Outline outline_of(const std::vector<Lesson>& lessons, const Progress& progress);

struct ProgramIndex {
  std::size_t lesson = 0;
  std::size_t variant = 0;

  bool operator==(const ProgramIndex&) const = default;
};

/// The first program of each lesson that provokes the error, such as "cudaErrorAssert", under any toolkit.
std::vector<ProgramIndex> programs_that_provoke(const std::vector<Lesson>& lessons, const std::string& error_name);

}  // namespace warpstep::course
