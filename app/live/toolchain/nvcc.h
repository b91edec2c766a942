// Runs nvcc over a program's files, in a workspace where everything has a harmless name.
#pragma once

#include <stop_token>

#include "live/toolchain/cache.h"
#include "live/toolchain/flags.h"
#include "live/toolchain/phase_store.h"

namespace warpstep::toolchain {

struct Job {
  Toolkit toolkit;
  std::vector<SourceFile> sources;
  Folders folders;
  Flags flags;
  int optimised_for = 0;  ///< An architecture, as in sm_90; 0 for a build that can be stepped.
};

/// All that decides what `run_nvcc` makes, but for what is in the sources, their headers and the installed files.
std::string recipe_of(Job job);

struct Built {
  Program program;  ///< Its executable is in the workspace.
  InstalledFiles installed;
  std::string output;
};

/// Adds by itself the flags that the program turns out to need.
Built run_nvcc(Job job, const std::filesystem::path& build_folder, const PhaseStore& phases,
               const std::stop_token& stop);

}  // namespace warpstep::toolchain
