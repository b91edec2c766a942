// A lesson: a folder with `lesson.toml` and the programs that it names. docs/lessons.md gives the format.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "model/step.h"

namespace warpstep::course {

constexpr int lesson_format = 1;

/// Prose for one step. It is tied to the program by a piece of its text, so that editing the program moves it along.
struct Note {
  std::string at;  ///< Empty when `kind` alone says which step.
  StepKind kind = StepKind::line;
  int visit = 1;  ///< Which of the matching steps, from 1.
  std::string text;
  int line = 0;  ///< In lesson.toml.
};

/// One of a lesson's programs.
struct Variant {
  std::string id;
  std::string label;
  std::filesystem::path source;
  Profile profile = Profile::standard;
  std::vector<std::string> findings;  ///< The kinds that a run must give, in order.
  std::vector<Note> notes;
  int line = 0;
};

struct Lesson {
  std::string id;  ///< The folder's name.
  std::filesystem::path file;
  int order = 0;
  std::string title;
  std::string summary;
  std::vector<Variant> variants;  ///< Never empty.

  /// Throws UserError, listing the ones that there are.
  std::size_t find_variant(const std::string& variant_id) const;
};

/// Throws UserError, naming the file and the line.
Lesson load_lesson(const std::filesystem::path& folder);

/// `folder` is one lesson, or holds a folder for each. Sorted by their order.
std::vector<Lesson> load_lessons(const std::filesystem::path& folder);

}  // namespace warpstep::course
