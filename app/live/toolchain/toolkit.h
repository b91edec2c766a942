// Finds nvcc and the compiler that it uses for host code, and asks them about themselves.
#pragma once

#include "live/os/subprocess.h"

namespace warpstep::toolchain {

bool is_program(const std::filesystem::path& path);
/// `list` has colons between its folders. Empty if none has it.
std::filesystem::path find_program(const std::string& name, const std::string& list);

/// What nvcc says that it would do.
struct DryRun {
  std::string warnings;                          ///< nvcc's own, which come before all else.
  std::map<std::string, std::string> variables;  ///< What it adds to the environment of its commands.
  std::vector<std::string> commands;             ///< Each is for a shell. Empty when nvcc fails, or says anything else.

  /// Empty when nvcc set no such variable.
  std::string variable(const std::string& name) const;
  /// The nvcc that answered, which is not the one that was started if that is a wrapper.
  std::filesystem::path nvcc() const { return std::filesystem::path(variable("_HERE_")) / "nvcc"; }
};

/// Runs `command`, whose first word is nvcc, with --dryrun.
DryRun dry_run(std::vector<std::string> command, const ToolOptions& options = {});

struct Toolkit {
  std::filesystem::path nvcc;
  std::filesystem::path host_compiler;
  std::filesystem::path library_directory;
  int major_version = 0;
  /// Compiles the shipped lessons ahead, so that they run on older systems than the one that built them.
  std::filesystem::path lesson_compiler;
  /// The system's g++, where it was passed over for lacking a check. It serves a program that needs the system's files.
  std::filesystem::path older_compiler;

  /// The program itself, where `nvcc` is a script that starts it. Finding that out takes a run of the script.
  std::filesystem::path real_nvcc() const;
  /// Differs when either compiler now leads to another one, by a link or by a script. Each script is run.
  std::string identity() const;
  /// The files that the two compilers run, or read without listing them as headers. Some may not exist.
  /// Both are run, and nvcc writes a temporary file in `scratch`.
  std::vector<std::filesystem::path> parts(const std::filesystem::path& scratch) const;
  std::filesystem::path include_directory() const;
  /// `name` is as for -l.
  bool has_library(std::string_view name) const;
};

/// Takes WARPSTEP_NVCC if it is set; otherwise the first of: the nvcc that Warpstep was built with, PATH's,
/// CUDA_HOME's, /usr/local/cuda's, and pip's. It must be of CUDA 12 or 13. Throws UserError.
Toolkit find_toolkit();

/// "run `micromamba ...`, and set ...", for a version such as "12.9".
std::string how_to_get_nvcc(std::string_view version);

}  // namespace warpstep::toolchain
