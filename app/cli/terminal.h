// Findings and compiler messages, laid out as a compiler lays them out.
#pragma once

#include "model/program.h"

namespace warpstep::cli {

class Terminal {
 public:
  /// `source` is the main file's path as the user gave it, so that an editor can follow the locations.
  Terminal(const Sources& sources, std::filesystem::path source);

  /// All go to stderr.
  void print(const Finding& finding) const;
  void print(const CompilerMessage& message) const;

 private:
  void print_entry(SourceLocation location, std::string_view label, const std::string& text) const;
  std::string paint(std::string_view code, std::string_view text) const;

  const Sources& sources_;
  std::filesystem::path source_;
  bool uses_colour_;
};

}  // namespace warpstep::cli
