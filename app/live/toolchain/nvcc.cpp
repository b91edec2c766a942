#include "live/toolchain/nvcc.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "core/base/files.h"
#include "core/base/in_parallel.h"
#include "core/base/limits.h"
#include "live/os/command.h"
#include "live/os/subprocess.h"
#include "live/toolchain/host_checks.h"
#include "live/toolchain/messages.h"
#include "live/toolchain/pip.h"
#include "live/toolchain/source_files.h"

namespace warpstep::toolchain {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

constexpr const char* fill_flag = "-Xcompiler=-ftrivial-auto-var-init=pattern";
constexpr const char* hooks_file = "warpstep-hooks.a";
constexpr const char* libraries_file = "project-libraries.a";
constexpr const char* library_links = "toolkit-libraries";
constexpr unsigned max_workers = 4;
constexpr std::uint64_t least_compiler_memory = 2U << 30U;
constexpr std::uint64_t max_compiler_seconds = 1200;
// With these, cudafe++ and ptxas take their memory in huge pages, which spares them most of their page faults.
constexpr const char* malloc_tunables = "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=16777216";

/// What nvcc and g++ read from the environment, where it can change the program.
std::string compiler_variables() {
  std::string all;
  for (const char* name :
       {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "INCLUDES", "SYSTEM_INCLUDES", "LIBRARIES", "CUDAFE_FLAGS",
        "NVVM_FLAGS", "OCG_FLAGS", "PTXAS_FLAGS", "NVLINK_FLAGS", "NV_NVVM_VERSION", "CPATH", "C_INCLUDE_PATH",
        "CPLUS_INCLUDE_PATH", "COMPILER_PATH", "GCC_EXEC_PREFIX", "SOURCE_DATE_EPOCH", "WARPSTEP_NO_PHASES"})
    all += environment(name) + "\n";
  return all;
}

/// Each place in which the linker may look for a library that the job names.
std::vector<fs::path> library_files(const Job& job) {
  std::vector<fs::path> folders = job.flags.library_folders;
  folders.push_back(job.toolkit.library_directory);
  for (const fs::path& folder : split_folders(environment("LIBRARY_PATH"))) {
    if (folder.is_absolute()) folders.push_back(folder);
  }
  std::vector<fs::path> files = job.flags.linker_inputs;
  for (const fs::path& folder : folders) {
    for (const std::string& name : job.flags.libraries) {
      for (const char* ending : {".a", ".so"}) files.push_back(folder / ("lib" + name + ending));
    }
  }
  return files;
}

std::vector<Stamp> stamps_of(const auto& files) {
  std::vector<Stamp> stamps;
  std::ranges::transform(files, std::back_inserter(stamps), &Stamp::of);
  return stamps;
}

void append(Words& words, const Words& more) { words.insert(words.end(), more.begin(), more.end()); }

Words common_words(const Job& job) {
  // A shared cudart lets the runtime library stand in front of it, and uncompressed PTX lets that library read it.
  Words words = {job.toolkit.nvcc, "-ccbin",        job.toolkit.host_compiler, "-g", "-G", "-cudart",
                 "shared",         "--no-compress", "-Xcompiler=-pthread"};
  if (job.is_optimised) {
    std::erase(words, "-G");
    words.emplace_back("--resource-usage");
    if (job.wants_device_code) append(words, job.flags.code_generation);
  }
  append(words, job.architectures.words(job.flags.architecture, job.toolkit));
  if (job.flags.is_relocatable) words.emplace_back("-rdc=true");
  if (job.flags.uses_openmp) words.emplace_back("-Xcompiler=-fopenmp");
  return words;
}

std::string macros_file(const SourceFile& source) { return source.compiled_name + "-macros.h"; }

std::vector<Words> compile_commands(Job& job) {
  std::vector<Words> commands;
  for (std::size_t i = 0; i < job.sources.size(); ++i) {
    const SourceFile& source = job.sources[i];
    const OwnSettings& own = job.own[i];
    const std::string& name = source.compiled_name;
    if (job.is_device_only() && !job.flags.is_all_cuda && !name.ends_with(".cu")) continue;
    Words& words = commands.emplace_back(common_words(job));
    if (job.wants_device_code) append(words, own.flags.code_generation);
    if (!own.generated_folder.empty()) words.push_back("-I" + own.generated_folder);
    append(words, {fill_flag, "-I" + job.folders.add(fs::path(source.path).parent_path())});
    if (!job.hooks.empty()) append(words, instrumenting_words());
    if (!job.macros_of(i).empty()) append(words, {"-include", macros_file(source)});
    append(words, own.flags.compile);
    append(words, job.flags.compile);
    if (job.flags.is_all_cuda) append(words, {"-x", "cu"});
    // A cubin could not hold both the machine code and the PTX that are asked for.
    append(words, {"-MD", "-MF", name + ".d", job.is_device_only() ? "-fatbin" : "-c", "-o", name + ".o", name});
  }
  return commands;
}

/// Returns whether the stage is worth running again. The user's own -arch is never changed.
bool meet_architecture_needs(Job& job, const Words& headers, const std::string& output) {
  if (!job.flags.architecture.empty()) return false;
  const auto raises = [&](const std::string& name) {
    std::error_code ignored;
    const fs::path file = job.folders.resolve(name);
    return job.folders.is_learners(name) && fs::is_regular_file(file, ignored) &&
           job.architectures.meet_needs_of({.text = read_header(file, job.folders)});
  };
  return std::ranges::any_of(headers, raises) || job.architectures.meet_complaints(output);
}

Words objects_of(const Job& job, const auto& is_wanted) {
  Words objects;
  for (std::size_t i = 0; i < job.sources.size(); ++i) {
    if (std::invoke(is_wanted, job.own[i])) objects.push_back(job.sources[i].compiled_name + ".o");
  }
  return objects;
}

/// Those that were made.
std::string join_objects(const Job& job, const fs::path& build_folder) {
  std::string joined;
  for (const std::string& name : objects_of(job, [](const OwnSettings&) { return true; })) {
    if (fs::exists(build_folder / name)) joined += read_file(build_folder / name);
  }
  return joined;
}

/// A project's libraries become one archive, from which the linker takes only what is needed. Empty without any.
Words archive_command(const Job& job) {
  Words words = objects_of(job, &OwnSettings::is_in_library);
  if (!words.empty())
    words.insert(words.begin(), {job.toolkit.nvcc, "-ccbin", job.toolkit.host_compiler, "-lib", "-o", libraries_file});
  return words;
}

Words link_command(const Job& job) {
  Words words = common_words(job);
  append(words, objects_of(job, std::not_fn(&OwnSettings::is_in_library)));
  if (!archive_command(job).empty()) words.emplace_back(libraries_file);
  if (!job.hooks.empty()) append(words, hooking_words(hooks_file));
  if (!unlinked_libraries(job.toolkit.library_directory).empty()) append(words, {"-L", library_links});
  append(words, job.flags.link);
  for (const std::string& library : job.flags.libraries) words.push_back("-l" + library);
  // The system libraries are those that nvcc links by itself with its usual, static cudart.
  append(words, {"-ldl", "-lrt", "-o", "program"});
  return words;
}

/// Linking device code takes three more tools, and does nothing unless an object or a library has relocatable code.
ToolResult link_program(const Job& job, const ToolOptions& options) {
  if (const Words archive = archive_command(job); !archive.empty()) {
    if (ToolResult result = run_tool(archive, options); result.status != 0) return result;
  }
  if (!job.flags.is_relocatable) {
    Words words = link_command(job);
    words.emplace_back("--no-device-link");
    ToolResult result = run_tool(words, options);
    if (result.output.find("__cudaRegisterLinkedBinary") == std::string::npos) return result;
  }
  return run_tool(link_command(job), options);
}

/// Side by side. The result has the first bad status, and all output in the commands' order.
ToolResult run_all(const std::vector<Words>& commands, const ToolOptions& options, const PhaseReuse& reuse) {
  const bool is_plain = !environment("WARPSTEP_NO_PHASES").empty();
  ToolResult all;
  in_parallel<ToolResult>(
      commands.size(), cores_up_to(max_workers),
      [&](std::size_t i) {
        return is_plain ? run_tool(commands[i], options) : compile_in_phases(commands[i], options, reuse);
      },
      [&](std::size_t, const ToolResult& one) {
        if (all.status == 0) all.status = one.status;
        all.output += one.output;
      });
  return all;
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

/// Those that nvcc listed, and those that its messages are about: it makes no list for a file that it cannot read.
Words included_files(const Job& job, const fs::path& build_folder, const std::string& output) {
  Words files;
  for (const SourceFile& source : job.sources) {
    const fs::path list = build_folder / (source.compiled_name + ".d");
    if (fs::exists(list)) append(files, parse_dependencies(read_file(list)));
  }
  const SourceFile log{.text = output};
  for (std::string_view line : log.lines()) {
    if (line.starts_with("./")) line.remove_prefix(2);
    const std::string_view name = line.substr(0, line.find_first_of("(:"));
    if (job.folders.is_learners(name)) files.emplace_back(name);
  }
  return files;
}

/// No decoded copy takes the place of a header that is included by its whole path, or from a system folder.
std::optional<CompilerMessage> find_undecoded(const std::string& output, const Folders& folders) {
  const SourceFile log{.text = output};
  std::set<std::string> tried;
  for (const std::string_view line : log.lines()) {
    const std::string_view name = line.substr(0, line.find_first_of("(:"));
    const std::string path = name.starts_with('/') ? fs::path(name) : folders.resolve(name);
    if (folders.is_learners(name) || !tried.insert(path).second || !needs_decoding(path)) continue;
    return CompilerMessage{Severity::error,
                           {},
                           path + " is saved as UTF-16, or with stray carriage returns, which nvcc misreads",
                           "Save it as UTF-8, or include it by a relative path from a folder that `-I` names."};
  }
  return std::nullopt;
}

}  // namespace

std::string recipe_of(Job job) {
  std::string recipe;
  for (const Words& command : compile_commands(job)) recipe += fmt::format("{}\n", fmt::join(command, " "));
  recipe += fmt::format("{}\n", fmt::join(link_command(job), " "));
  for (std::size_t i = 0; i < job.sources.size(); ++i) recipe += job.macros_of(i) + "\n";
  if (job.wants_device_code) recipe += "device code\n";
  recipe += job.folders.system_paths();
  recipe += job.toolkit.identity() + compiler_variables();
  if (!job.hooks.empty()) recipe += digest_of(read_file(job.hooks));
  if (!job.flags.libraries.empty()) recipe += environment("LIBRARY_PATH");
  // The original's entry may be in use, so this must not take its place.
  for (const ReplacedText& header : job.folders.replaced()) recipe += digest_of(header.text);
  return recipe;
}

Built run_nvcc(Job job, const fs::path& build_folder, const fs::path& phases, const std::stop_token& stop) {
  for (std::size_t i = 0; i < job.sources.size(); ++i) {
    write_file(build_folder / job.sources[i].compiled_name, job.sources[i].text);
    write_file(build_folder / macros_file(job.sources[i]), job.macros_of(i));
  }
  if (!job.hooks.empty()) write_file(build_folder / hooks_file, read_file(job.hooks));
  link_libraries(job.toolkit.library_directory, build_folder / library_links);
  ToolOptions options{
      build_folder,
      {{"TMPDIR", "."}, {"LC_ALL", "C"}, {"GLIBC_TUNABLES", prepend(malloc_tunables, "GLIBC_TUNABLES")}},
      stop};
  // A source can keep a compiler busy for ever, as by including /dev/zero.
  options.max_memory = std::max(limit_of(Limit::memory), least_compiler_memory);
  options.max_cpu_seconds = max_compiler_seconds;
  std::vector<Stamp> tools;
  const auto survey_tools = [&tools, &build_folder, toolkit = job.toolkit] {
    tools = stamps_of(toolkit.parts(build_folder));
    std::string all = toolkit.identity() + compiler_variables();
    for (const Stamp& tool : tools) all += tool.contents;
    return all;
  };
  const PhaseReuse reuse{phases, std::async(std::launch::async, survey_tools)};
  job.flags.notes.clear();

  ToolResult result;
  Words headers;
  bool lacks_fill = false;
  bool copies_headers = !job.folders.replaced().empty();
  for (bool is_worth_trying = true; is_worth_trying && !stop.stop_requested();) {
    std::vector<Words> commands = compile_commands(job);
    for (Words& command : commands) {
      if (lacks_fill) std::erase(command, fill_flag);
    }
    copies_headers ? link_to_header_copies(job, build_folder, headers) : job.folders.make_links(build_folder);
    result = run_all(commands, options, reuse);
    headers = included_files(job, build_folder, result.output);
    is_worth_trying = meet_compile_needs(result.output, headers, job.toolkit, job.flags, job.folders);
    is_worth_trying |= meet_architecture_needs(job, headers, result.output);
    const auto is_misread = [&](const std::string& name) {
      return job.folders.is_learners(name) && needs_decoding(job.folders.resolve(name));
    };
    if (!copies_headers && std::ranges::any_of(headers, is_misread)) is_worth_trying = copies_headers = true;
    if (!lacks_fill && result.output.find("option '-ftrivial-auto-var-init") != std::string::npos) {
      is_worth_trying = lacks_fill = true;
      job.flags.notes.push_back(
          {Severity::warning, {}, "this g++ is older than 12, so a local that was never set cannot be recognised"});
    }
  }
  if (job.is_device_only()) {
    write_file(build_folder / "program", join_objects(job, build_folder));
  } else if (result.status == 0) {
    ToolResult linked = link_program(job, options);
    while (meet_link_needs(linked.output, job.toolkit, job.flags)) linked = link_program(job, options);
    result = {linked.status, result.output + linked.output};
  }

  Program program{.sources = {build_folder, job.sources},
                  .messages = job.flags.notes,
                  .links_driver = std::ranges::count(job.flags.libraries, "cuda") != 0};
  std::set<fs::path> system_headers;
  for (const std::string& file : headers) {
    const fs::path path = file.starts_with('/') ? fs::path(file) : job.folders.resolve(file);
    if (job.folders.is_learners(file)) {
      add_header(program.sources, job.folders, file);
    } else if (!path.empty()) {
      system_headers.insert(fs::absolute(path));
    }
  }
  std::ranges::move(parse_messages(result.output, program.sources), std::back_inserter(program.messages));
  if (result.status == 0) {
    program.executable = build_folder / "program";
  } else if (auto cause = find_undecoded(result.output, job.folders)) {
    program.messages.insert(program.messages.begin(), *std::move(cause));
  } else if (std::ranges::count(program.messages, Severity::error, &CompilerMessage::severity) == 0) {
    program.messages.push_back(
        {Severity::error, {}, fmt::format("nvcc ended with status {}: {}", result.status, result.output)});
  }
  reuse.tools.get();
  std::ranges::move(stamps_of(library_files(job)), std::back_inserter(tools));
  return {std::move(program), {stamps_of(system_headers), std::move(tools)}, std::move(result.output)};
}

}  // namespace warpstep::toolchain
