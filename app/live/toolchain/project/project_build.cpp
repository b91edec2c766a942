#include "live/toolchain/project/project_build.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/base/build_files.h"
#include "core/base/in_parallel.h"
#include "core/syntax/surroundings.h"
#include "live/protocol/stand_ins.h"
#include "live/toolchain/cache.h"
#include "live/toolchain/flag_words.h"
#include "live/toolchain/pip.h"
#include "live/toolchain/private_writes.h"
#include "live/toolchain/project/project_files.h"
#include "live/toolchain/project/stand_ins.h"
#include "live/toolchain/source_files.h"

namespace warpstep::toolchain {
namespace {

namespace fs = std::filesystem;

using Runner = std::function<ToolResult(const std::vector<std::string>& command)>;

/// Where the machine has a sandbox, what the build writes outside the cache is thrown away.
Runner make_runner(const fs::path& build_file, const ToolOptions& options, const Installation& installation) try {
  const auto sandbox = std::make_shared<const PrivateWrites>(installation, std::vector{build_file.parent_path()},
                                                             PrivateWrites::Reach::all);
  return [=](const auto& command) { return sandbox->run(command, options); };
} catch (const UserError&) {
  return [=](const auto& command) { return run_tool(command, options); };
}

/// PATH's, or else the one that Warpstep was built with.
fs::path find_build_tool(const std::string& name) {
  const fs::path tools = from_build(WARPSTEP_BUILD_TOOLS);
  return find_program(name, environment("PATH") + (tools.empty() ? "" : ":" + tools.string()));
}

fs::path require_build_tool(const std::string& name, const fs::path& build_file) {
  fs::path tool = find_build_tool(name);
  if (!tool.empty()) return tool;
  throw UserError(fmt::format("{} needs {}, which was not found. Install your system's `{}` package.",
                              build_file.string(), name, name));
}

ToolResult run_make(const fs::path& makefile, const std::string& goal, const std::vector<std::string>& variables,
                    const Runner& run) {
  // With unusual flags for the shell, make leaves each command to it, even one whose program does not exist.
  std::vector<std::string> command = {require_build_tool("make", makefile), "--keep-going", "--silent",
                                      ".SHELLFLAGS=-c --", "--file=" + makefile.filename().string()};
  command.insert(command.end(), variables.begin(), variables.end());
  if (!goal.empty()) command.insert(command.end(), {"--", goal});
  return run(command);
}

/// CMake lists them under a warning, a line each.
std::vector<std::string> unused_variables_in(const std::string& output) {
  const std::size_t warning = output.find("Manually-specified variables were not used");
  std::vector<std::string> names;
  for (const std::string& line : split(output.substr(std::min(warning, output.size())), "\n")) {
    if (line.starts_with("    ")) names.push_back(line.substr(4));
  }
  return names;
}

ToolResult run_cmake(const fs::path& lists, const std::vector<std::string>& variables, const Runner& run,
                     ProjectBuild& build) {
  const fs::path cmake = require_build_tool("cmake", lists);
  const fs::path make = find_build_tool("make");
  const fs::path builder = make.empty() ? require_build_tool("ninja", lists) : make;
  std::vector<std::string> command = {cmake,
                                      "-S",
                                      ".",
                                      "-B",
                                      "build",
                                      "-G",
                                      make.empty() ? "Ninja" : "Unix Makefiles",
                                      "-Wno-dev",
                                      "-Wno-deprecated",
                                      "--log-level=WARNING",
                                      "-DCMAKE_RULE_MESSAGES=OFF",
                                      "-DCMAKE_TARGET_MESSAGES=OFF",
                                      "-DCMAKE_MAKE_PROGRAM=" + builder.string()};
  for (const std::string& variable : variables) command.push_back("-D" + variable);
  ToolResult configured = run(command);
  build.unused_variables = unused_variables_in(configured.output);
  if (configured.status != 0) return configured;
  return run({builder, "-C", "build", make.empty() ? "-k0" : "-ks", fmt::format("-j{}", cores_up_to(8))});
}

/// The last lines, indented, with the user's own paths.
std::string excerpt_of(std::string output, const Workspace& workspace) {
  constexpr std::ptrdiff_t most_lines = 12;
  constexpr std::size_t longest_line = 300;
  const std::string start = workspace.copies();
  for (std::size_t at = 0; (at = output.find(start, at)) != std::string::npos;) output.erase(at, start.size());
  std::vector<std::string> lines = split(output, "\r\n");
  std::erase_if(lines, [](const std::string& line) { return starts_with_any(line, {"-- ", "See also "}); });
  std::string excerpt;
  for (auto line = lines.end() - std::min(std::ssize(lines), most_lines); line != lines.end(); ++line)
    excerpt += fmt::format("\n  {:.{}}", *line, longest_line);
  return excerpt;
}

/// Each path becomes the user's own, or that of what the build generated. A folder may become both.
void resolve_paths(std::vector<std::string>& flags, const Workspace& workspace) {
  std::vector<std::string> resolved;
  for (auto word = flags.begin(); word != flags.end(); ++word) {
    if ((*word == "-I" || *word == "-isystem" || *word == "-L") && word + 1 != flags.end()) {
      for (const fs::path& folder : {workspace.generated_of(word[1]), workspace.original_of(word[1])}) {
        if (folder.native().size() > workspace.original_of(word[1]).native().size() && !fs::exists(folder)) continue;
        resolved.insert(resolved.end(), {*word, folder});
      }
      ++word;
    } else if (word->starts_with('/') && fs::exists(workspace.generated_of(*word))) {
      resolved.push_back(workspace.generated_of(*word));
    } else {
      resolved.push_back(workspace.with_original_paths(*word));
    }
  }
  flags = std::move(resolved);
}

void resolve_unit(Unit& unit, const Workspace& workspace) {
  const fs::path generated = workspace.generated_of(unit.source);
  const fs::path original = workspace.original_of(unit.source);
  resolve_paths(unit.flags, workspace);
  if (fs::exists(generated)) {
    unit.source = generated;
    unit.flags.insert(unit.flags.begin(), {"-I", original.parent_path()});
    return;
  }
  unit.source = original;
  std::error_code ignored;
  const auto is_header = [](const fs::directory_entry& entry) { return entry.is_regular_file(); };
  if (std::any_of(fs::directory_iterator(generated.parent_path(), ignored), {}, is_header))
    unit.generated_folder = generated.parent_path();
}

bool defines_main(const Unit& unit) try {
  const Sources sources{.files = {{.text = read_header(unit.source)}}};
  return !unit.is_in_library && sources.files[0].text.find("main") != std::string::npos &&
         !syntax::functions_named(sources, "main").empty();
} catch (const UserError&) {
  return false;
}

std::vector<Product> resolved_programs(const Workspace& workspace) {
  std::vector<Product> programs = workspace.programs();
  for (Product& program : programs) {
    resolve_paths(program.flags, workspace);
    for (Unit& unit : program.units) resolve_unit(unit, workspace);
    if (program.units.size() == 1) continue;
    if (const auto first = std::ranges::find_if(program.units, defines_main); first != program.units.end())
      std::rotate(program.units.begin(), first, first + 1);
  }
  // A build may try the compiler on a file that it then removes.
  std::erase_if(programs,
                [](const Product& program) { return program.units.empty() || !fs::exists(program.units[0].source); });
  return programs;
}

/// Another Warpstep may be building the same project.
FileLock wait_for(const fs::path& folder, const std::stop_token& stop) {
  while (true) {
    FileLock lock = FileLock::on_folder(folder, std::chrono::milliseconds(200));
    if (lock.state() != FileLock::State::busy || stop.stop_requested()) return lock;
  }
}

fs::path make_cache_folder(const fs::path& folder) try {
  make_folders(folder);
  return fs::canonical(folder);
} catch (const UserError& error) {
  throw UserError(
      fmt::format("cannot write to the cache folder: {}. Set XDG_CACHE_HOME to a folder of your own.", error.what()));
}

}  // namespace

ProjectBuild build_project(const fs::path& build_file, const std::string& goal,
                           const std::vector<std::string>& variables, const Installation& installation,
                           const std::stop_token& stop) try {
  constexpr std::size_t max_workspaces = 30;
  constexpr std::uintmax_t max_bytes = 1U << 30U;
  constexpr std::uint64_t max_cpu_seconds = 1200;
  const Toolkit toolkit = find_toolkit();
  const std::string key = fmt::format("{}\n{}\n{}", build_file.string(), goal, fmt::join(variables, "\n"));
  const Workspace workspace(make_cache_folder(installation.user_cache / "projects" / digest_of(key)));
  const FileLock lock = wait_for(workspace.folder(), stop);
  if (stop.stop_requested()) throw UserError("the build was stopped.");
  ProjectFiles files(build_file, fs::canonical(installation.user_cache));
  const auto fingerprint = [&](bool generates) {
    return fmt::format("{} {} {} {}", files.fingerprint(generates), toolkit.nvcc.string(),
                       toolkit.host_compiler.string(), Stamp::of(installation.prefix / "bin/warpstep").contents);
  };
  const fs::path kept = workspace.folder() / "build";
  fs::last_write_time(workspace.folder(), fs::file_time_type::clock::now());
  if (auto build = read_record<ProjectBuild>(kept); build && build->fingerprint == fingerprint(build->generates))
    return *std::move(build);

  for (const fs::directory_entry& entry : fs::directory_iterator(workspace.folder())) fs::remove_all(entry);
  files.copy_into(workspace);
  ToolOptions options{workspace.copy_of(build_file.parent_path()), install_stand_ins(workspace, toolkit, installation),
                      stop};
  options.environment.insert({{"PWD", options.directory}, {"MAKEFLAGS", ""}, {"LC_ALL", "C"}});
  options.environment.insert(
      {{protocol::project_variable, build_file.parent_path()}, {protocol::workspace_variable, workspace.folder()}});
  make_folders(options.environment["TMPDIR"] = workspace.folder() / "temporary");
  // CMake 4 refuses a project that asks for an older version than this.
  options.environment["CMAKE_POLICY_VERSION_MINIMUM"] = "3.5";
  options.max_cpu_seconds = max_cpu_seconds;
  const Runner run = make_runner(build_file, options, installation);
  const bool uses_cmake = is_cmake_file(build_file);
  ProjectBuild build{.folder = workspace.folder()};
  ToolResult result;
  do {
    result = uses_cmake ? run_cmake(build_file, variables, run, build) : run_make(build_file, goal, variables, run);
    if (stop.stop_requested()) throw UserError("the build was stopped.");
  } while (result.status != 0 && files.copy_missed(workspace, result.output));

  build.generates = files.sort_out(workspace);
  build.programs = resolved_programs(workspace);
  build.fingerprint = fingerprint(build.generates);
  if (result.status == 0) {
    replace_file(kept, bytes_of(build));
  } else {
    build.failure = fmt::format("{} failed:{}", uses_cmake ? "CMake" : "make", excerpt_of(result.output, workspace));
  }
  drop_oldest(workspace.folder().parent_path(), max_workspaces, max_bytes, workspace.folder());
  return build;
} catch (const fs::filesystem_error& error) {
  throw UserError(fmt::format("the project could not be built in the cache folder: {}: {}.", error.path1().string(),
                              error.code().message()));
}

}  // namespace warpstep::toolchain
