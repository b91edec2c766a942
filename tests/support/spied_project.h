// A copy of the toolkit that a test may change, and whose tools note each time that they are run.
#pragma once

#include <fmt/format.h>

#include "live/toolchain/toolkit.h"
#include "support/project.h"

namespace warpstep::testing {

/// With a cache of its own.
class SpiedProject : public Scratch {
 public:
  SpiedProject() {
    namespace fs = std::filesystem;
    const toolchain::Toolkit real = toolchain::find_toolkit();
    const toolchain::DryRun listed = toolchain::dry_run({real.nvcc, "-ccbin", real.host_compiler, "-E", "none.cu"});
    std::string profile = fmt::format("CICC_PATH = $(_HERE_)\nPATH += $(_HERE_):{}:\n", listed.variable("PATH"));
    for (const char* name : {"NVVMIR_LIBRARY_DIR", "INCLUDES", "SYSTEM_INCLUDES", "LIBRARIES"})
      profile += fmt::format("{} = {}\n", name, listed.variable(name));
    write("cuda/bin/nvcc.profile", profile);
    fs::copy_file(listed.nvcc(), path() / "cuda/bin/nvcc");
    fs::create_directory_symlink(listed.nvcc().parent_path() / "crt", path() / "cuda/bin/crt");
    fs::create_directory_symlink(real.library_directory, path() / "cuda/lib");
    for (const fs::path& part : real.parts(path())) {
      if (part.filename() == "cicc" || part.filename() == "ptxas") spy_on(part, "cuda/bin" / part.filename());
    }
    spy_on(real.host_compiler, "host/g++");
    variables = {{"XDG_CACHE_HOME", path() / "cache"},
                 {"WARPSTEP_NVCC", path() / "cuda/bin/nvcc"},
                 {"WARPSTEP_HOST_COMPILER", path() / "host/g++"}};
  }

  std::filesystem::path write_script(const std::string& name, const std::string& body) const {
    std::filesystem::path script = write(name, "#!/bin/sh\n" + body + "\n");
    permissions(script, std::filesystem::perms::owner_all);
    return script;
  }

  /// Replaces the first `old`, and leaves the file's time of modification as it was.
  void edit(const std::string& name, std::string_view old, std::string_view with) const {
    const auto time = last_write_time(path() / name);
    std::string text = read_file(path() / name);
    write(name, text.replace(text.find(old), old.size(), with));
    last_write_time(path() / name, time);
  }

  /// `warpstep run`, from this folder.
  toolchain::ToolResult run(std::vector<std::string> arguments) const {
    write("log", "");
    arguments.insert(arguments.begin(), {installation().prefix / "bin/warpstep", "run", "--device=sim"});
    return toolchain::run_tool(arguments, {path(), variables});
  }

  /// A line for each run of cicc, ptxas and g++ in the latest `run`: the tool's name, and its arguments.
  std::string log() const { return read_file(path() / "log"); }

  std::map<std::string, std::string> variables;

 private:
  void spy_on(const std::filesystem::path& tool, const std::filesystem::path& name) const {
    write_script(name, fmt::format("echo \"{} $*\" >> '{}/log' # first\nexec '{}' \"$@\"", name.filename().string(),
                                   path().string(), tool.string()));
  }
};

}  // namespace warpstep::testing
