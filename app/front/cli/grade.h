// warpstep grade
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "live/os/installation.h"

namespace warpstep::cli {

struct GradeOptions {
  std::string lesson;  ///< Its id or its folder.
  std::vector<std::string> files;
  std::string csv;
  double timeout = 20;          ///< For each case, in seconds.
  std::uint64_t memory = 2048;  ///< For each file, in MiB.
  unsigned jobs = 0;            ///< 0 suits the machine.
  std::optional<std::uint32_t> seed;
  bool no_sandbox = false;
};
int grade_command(const GradeOptions& options, const toolchain::Installation& installation);

/// Learners name their files, and `*` could hand over one called --no-sandbox. So a word that names a file is made to
/// look like one.
void tell_files_from_options(std::vector<std::string>& words);

/// The hidden subcommand that `grade` runs in each sandbox.
constexpr const char* attempt_subcommand = "confined-attempt";
int attempt_command(const toolchain::Installation& installation);

}  // namespace warpstep::cli
