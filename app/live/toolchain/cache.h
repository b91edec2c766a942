// Compiled programs, kept by content. An entry is a folder that holds `program`, `manifest` and `output`.
#pragma once

#include <optional>

#include "core/model/program.h"
#include "live/toolchain/folders.h"
#include "live/toolchain/stamp.h"

namespace warpstep::toolchain {

struct CacheKey {
  std::string recipe;  ///< The compilers, the flags and the files' names.
  std::vector<SourceFile> sources;
  Folders folders;  ///< Not part of the key: where to find the local headers to compare.
};

/// The files that are not the learner's and that decided what a program is.
struct InstalledFiles {
  std::vector<Stamp> headers;
  std::vector<Stamp> others;  ///< The compilers' parts, and libraries.

  void serialize(auto& io) { io(headers, others); }
};

class Cache {
 public:
  explicit Cache(std::filesystem::path directory) : directory_(std::move(directory)) {}

  /// Empty unless the recipe, the sources, each local header and each installed file are as they were.
  std::optional<Program> find(const CacheKey& key) const;
  /// One with these sources and local headers, whatever compiled it.
  std::optional<Program> find_by_text(const CacheKey& key) const;

  /// Moves `program.executable` into the cache from a BuildFolder, and drops the oldest entries when there are many.
  /// False if one of its files has changed meanwhile.
  bool store(const CacheKey& key, Program& program, const InstalledFiles& installed, std::string_view output) const;
  /// What the tools printed while they built a program that `find` or `store` gave. Throws UserError.
  static std::string output_of(const Program& program);

 private:
  std::filesystem::path entry_for(const CacheKey& key) const;

  std::filesystem::path directory_;
};

}  // namespace warpstep::toolchain
