// A source file and what nvcc made of it.
#pragma once

#include <filesystem>

#include "model/finding.h"
#include "model/source.h"

namespace warpstep {

struct CompilerMessage {
  Severity severity = Severity::error;
  SourceLocation location;  ///< Unknown when the message is about no line of the learner's.
  std::string text;

  void serialize(auto& io) { io(severity, location, text); }
};

struct Program {
  Sources sources;
  std::filesystem::path executable;         ///< Empty when it did not compile.
  std::filesystem::path library_directory;  ///< Where its libcudart is.
  std::vector<CompilerMessage> messages;

  bool compiled() const { return !executable.empty(); }
};

}  // namespace warpstep
