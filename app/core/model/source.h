// The learner's source files, and places in them.
#pragma once

#include <compare>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace warpstep {
namespace syntax {
struct File;
}

struct SourceLocation {
  int file = 0;  ///< Index into Sources::files; 0 is the first file that was opened.
  int line = 0;  ///< From 1; 0 when unknown.

  bool known() const { return line > 0; }
  auto operator<=>(const SourceLocation&) const = default;
};

/// Columns count bytes from 1, and are 0 when unknown. The end is just past the last byte.
struct SourceRange {
  SourceLocation begin;
  int column = 0;
  int end_line = 0;
  int end_column = 0;

  bool operator==(const SourceRange&) const = default;
};

struct SourceFile {
  std::string name;           ///< As the learner knows it: from the first file's folder.
  std::string compiled_name;  ///< As the compiler saw it, relative to Sources::compile_directory.
  std::string text;
  std::vector<std::string> aliases;  ///< Other compiled names, for a header that is reached in several ways.
  std::string path;                  ///< From the working directory, so that an editor can open it.
  /// Filled by core/syntax at its first question, and shared with copies. `text` must not change after that.
  std::shared_ptr<std::shared_ptr<syntax::File>> parsed = std::make_shared<std::shared_ptr<syntax::File>>();

  /// The text without line endings, a line an element. The views point into `text`.
  std::vector<std::string_view> lines() const;
  void serialize(auto& io) { io(name, compiled_name, text, aliases, path); }
};

/// The opened files, and then the local headers that they include. All other code is library code.
struct Sources {
  std::string compile_directory;
  std::vector<SourceFile> files;

  /// The index of the file that debug information calls `path`, or -1 for library code.
  int find(std::string_view path) const;
  /// Empty when there is no such line.
  std::string_view line_text(SourceLocation location) const;
  std::string name_of(SourceLocation location) const;
  void serialize(auto& io) { io(compile_directory, files); }
};

}  // namespace warpstep
