// Source files, and what nvcc made of them.
#pragma once

#include <filesystem>

#include "core/model/finding.h"
#include "core/model/source.h"

namespace warpstep {

/// What a user would give to nvcc.
struct BuildRequest {
  std::vector<std::filesystem::path> sources;  ///< At least one. The program is named after the first.
  std::vector<std::string> flags;              ///< A word each, as a shell would have split them.
};

struct CompilerMessage {
  Severity severity = Severity::error;
  SourceLocation location;  ///< Unknown when the message is about no line of the learner's.
  std::string text;
  std::string fix;  ///< Warpstep's own advice, if it has any. It may put code between backticks.

  void serialize(auto& io) { io(severity, location, text, fix); }
};

struct Program {
  Sources sources;
  std::filesystem::path executable;  ///< Empty when it did not compile.
  std::vector<CompilerMessage> messages;
  bool links_driver = false;
  std::vector<std::filesystem::path> library_path;  ///< Where its libraries are, libcudart first.
  std::string preload;  ///< A library on that path that stands in for one which the machine lacks.

  bool compiled() const { return !executable.empty(); }
};

}  // namespace warpstep
