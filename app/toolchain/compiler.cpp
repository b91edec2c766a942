#include "toolchain/compiler.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <sstream>

#include "model/files.h"
#include "toolchain/cache.h"
#include "toolchain/messages.h"
#include "toolchain/subprocess.h"
#include "toolchain/toolkit.h"

namespace warpstep::toolchain {
namespace {

namespace fs = std::filesystem;

/// A link in the workspace to the source's folder, through which local headers are found.
constexpr std::string_view source_link = "local/";
constexpr std::uintmax_t max_source_size = 8U << 20U;
constexpr const char* fill_flag = "-Xcompiler=-ftrivial-auto-var-init=pattern";

/// nvcc hands its arguments to a shell, so it only ever sees a copy of the file under a harmless name.
std::string harmless_name(const fs::path& source) {
  std::string stem = source.stem().string().substr(0, 100);
  std::ranges::replace_if(
      stem, [](unsigned char byte) { return std::isalnum(byte) == 0 && byte != '-' && byte != '.'; }, '_');
  return (stem.empty() || stem[0] == '-' ? "_" : "") + stem + ".cu";
}

std::vector<std::string> nvcc_command(const Toolkit& toolkit, const std::string& name) {
  // A shared cudart lets the runtime library stand in front of it, and uncompressed PTX lets that library read it.
  // The system libraries are those that nvcc links by itself with its usual, static cudart.
  return {toolkit.nvcc,    "-ccbin",  toolkit.host_compiler, "-g",   "-G",      "-cudart", "shared",
          "--no-compress", fill_flag, "-Xcompiler=-pthread", "-ldl", "-lrt",    "-I",      std::string(source_link),
          "-MD",           "-MF",     "dependencies",        "-o",   "program", name};
}

/// The files of a make rule, less its target.
std::vector<std::string> parse_dependencies(const std::string& rule) {
  std::vector<std::string> files;
  std::istringstream words(rule.substr(rule.find(':') + 1));
  bool continues = false;
  for (std::string word; words >> word;) {
    if (word == "\\") continue;
    if (!continues) files.emplace_back();
    continues = word.ends_with('\\');
    if (continues) word.back() = ' ';
    files.back() += word;
  }
  return files;
}

void add_local_header(Sources& sources, const fs::path& workspace, const std::string& compiled_name) {
  std::error_code ignored;
  if (sources.find(compiled_name) >= 0 || !fs::is_regular_file(workspace / compiled_name, ignored)) return;
  const std::string name = compiled_name.substr(compiled_name.find_first_not_of('/', source_link.size()));
  sources.files.push_back({name, compiled_name, read_file(workspace / compiled_name)});
}

/// Removes the workspace however compiling ends.
struct Workspace {
  fs::path path;
  ~Workspace() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
  }
};

Program run_nvcc(std::vector<std::string> command, const CacheKey& key, const Cache& cache,
                 const std::stop_token& stop) {
  const Workspace workspace{cache.make_workspace()};
  write_file(workspace.path / key.source.compiled_name, key.source.text);
  fs::create_directory_symlink(key.source_directory, (workspace.path / source_link).parent_path());
  const ToolOptions options{workspace.path, {{"TMPDIR", "."}, {"LC_ALL", "C"}}, stop};
  ToolResult result = run_tool(command, options);
  const bool lacks_fill = result.output.find("option '-ftrivial-auto-var-init") != std::string::npos;
  if (lacks_fill) {
    std::erase(command, fill_flag);
    result = run_tool(command, options);
  }

  Program program{{workspace.path, {key.source}}};
  std::vector<fs::path> system_headers;
  if (result.status == 0) {
    for (const std::string& file : parse_dependencies(read_file(workspace.path / "dependencies"))) {
      if (file.starts_with(source_link)) add_local_header(program.sources, workspace.path, file);
      if (file.starts_with('/')) system_headers.emplace_back(file);
    }
  } else {
    const SourceFile log{.text = result.output};
    for (const std::string_view line : log.lines()) {
      if (!line.starts_with(source_link)) continue;
      add_local_header(program.sources, workspace.path, std::string(line.substr(0, line.find_first_of("(:"))));
    }
  }
  program.messages = parse_messages(result.output, program.sources);
  if (lacks_fill) {
    program.messages.push_back(
        {Severity::warning, {}, "this g++ is older than 12, so a local that was never set cannot be recognised"});
  }
  if (result.status == 0) {
    program.executable = workspace.path / "program";
    cache.store(key, program, system_headers);
  } else if (std::ranges::count(program.messages, Severity::error, &CompilerMessage::severity) == 0) {
    program.messages.push_back(
        {Severity::error, {}, fmt::format("nvcc ended with status {}: {}", result.status, result.output)});
  }
  return program;
}

}  // namespace

SourceFile read_source(const fs::path& source) {
  std::error_code error;
  if (fs::is_other(source, error)) throw UserError(source.string() + " is not a regular file.");
  if (const auto size = fs::file_size(source, error); !error && size > max_source_size) {
    throw UserError(fmt::format("{} is larger than {} MiB, which is too large for a source file.", source.string(),
                                max_source_size >> 20U));
  }
  SourceFile file{source.filename(), harmless_name(source), read_file(source)};
  if (file.text.starts_with("\177ELF")) {
    throw UserError(source.string() + " is a compiled program. Give Warpstep its .cu source file instead.");
  }
  if (file.text.starts_with("\xFF\xFE") || file.text.starts_with("\xFE\xFF")) {
    throw UserError(source.string() + " is saved as UTF-16, which nvcc cannot read. Save it as UTF-8.");
  }
  return file;
}

Program compile(const fs::path& source, const Installation& installation, const std::stop_token& stop) {
  CacheKey key{.source = read_source(source), .source_directory = fs::absolute(source).parent_path()};
  const Toolkit toolkit = find_toolkit();
  const std::vector<std::string> command = nvcc_command(toolkit, key.source.compiled_name);
  key.recipe =
      fmt::format("{}\n{}{}", fmt::join(command, " "), fingerprint(toolkit.nvcc), fingerprint(toolkit.host_compiler));
  for (const char* variable : {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "CPATH", "CPLUS_INCLUDE_PATH"}) {
    key.recipe += environment(variable) + "\n";
  }

  const Cache cache(installation.user_cache);
  std::optional<Program> program = Cache(installation.share("compiled")).find(key);
  if (!program) program = cache.find(key);
  if (!program) program = run_nvcc(command, key, cache, stop);
  program->library_directory = toolkit.library_directory;
  return *std::move(program);
}

}  // namespace warpstep::toolchain
