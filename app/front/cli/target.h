// From what the user typed to source files.
#pragma once

#include "front/cli/commands.h"

namespace warpstep::cli {

struct Target {
  BuildRequest build;
  Profile profile = Profile::standard;
  std::optional<course::Lesson> lesson;
  std::size_t variant = 0;
  bool is_recording = false;
};

/// A file wins over a lesson of the same name. A recording is not read here. Throws UserError.
Target find_target(const TargetOptions& options, const toolchain::Installation& installation);
/// Here a file of the lesson's name, such as the learner's executable, is passed over. Throws UserError.
course::Lesson find_lesson_with_exercise(const std::string& name, const toolchain::Installation& installation);

}  // namespace warpstep::cli
