#include "live/toolchain/project/stand_ins.h"

#include <fmt/format.h>

#include <algorithm>
#include <magic_enum/magic_enum.hpp>

#include "core/base/build_files.h"
#include "live/os/command.h"
#include "live/protocol/stand_ins.h"
#include "live/toolchain/flag_words.h"
#include "live/toolchain/flags.h"
#include "live/toolchain/pip.h"
#include "live/toolchain/project/compiler_command.h"
#include "live/toolchain/project/file_commands.h"

namespace warpstep::toolchain {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

std::map<std::string, Language> compiler_names(const Toolkit& toolkit) {
  constexpr int newest_version = 20;
  std::map<std::string, Language> names = {{"nvcc", Language::cuda}, {toolkit.host_compiler.filename(), Language::cxx}};
  for (const std::string prefix : {"", "x86_64-linux-gnu-", "x86_64-conda-linux-gnu-"}) {
    for (const char* name : {"g++", "c++", "clang++"}) names[prefix + name] = Language::cxx;
    for (const char* name : {"gcc", "cc", "clang"}) names[prefix + name] = Language::c;
  }
  for (int version = 4; version <= newest_version; ++version) {
    names[fmt::format("g++-{}", version)] = Language::cxx;
    names[fmt::format("gcc-{}", version)] = Language::c;
  }
  return names;
}

/// CMake compiles small programs to learn about the compilers, and needs the true results.
bool is_asked_by_cmake() {
  const std::string here = fs::current_path();
  return std::ranges::any_of(std::array{"/CMakeTmp", "/CMakeScratch/", "/CompilerId"},
                             [&](const char* folder) { return here.find(folder) != std::string::npos; });
}

/// With Warpstep's host compiler, and without the architectures that the toolkit no longer has.
Words real_nvcc_command(const Toolkit& toolkit, const Words& words) {
  Words command = {toolkit.nvcc, "-ccbin", toolkit.host_compiler};
  for (auto word = words.begin(); word != words.end(); ++word) {
    const auto first = word;
    const auto [rule, joined] = match_flag(*word);
    if (rule != nullptr && rule->has_value && !joined && word + 1 != words.end()) ++word;
    const bool names_code = rule != nullptr && (rule->treatment == Treatment::architecture || rule->name == "-code");
    if (!(names_code && is_obsolete(*word, toolkit)) && (rule == nullptr || rule->name != "-ccbin"))
      command.insert(command.end(), first, word + 1);
  }
  return command;
}

[[noreturn]] void become(const Words& command) { Command(command, {}).exec(command[0]); }

[[noreturn]] void become_compiler(Language compiler, Words words) {
  const Toolkit toolkit = find_toolkit();
  if (compiler == Language::cuda) become(real_nvcc_command(toolkit, words));
  std::string name = toolkit.host_compiler.filename();
  if (const std::size_t at = name.rfind("++"); compiler == Language::c && at != std::string::npos && at > 0)
    name.replace(at - 1, 3, "gcc");
  words.insert(words.begin(), toolkit.host_compiler.parent_path() / name);
  become(words);
}

/// "cublas" for a file of the toolkit's such as libcublas_static.a; otherwise empty.
std::string toolkit_library(const fs::path& file) {
  std::string name = file.filename();
  if (!is_linker_input(file) || file.extension() == ".o" || !name.starts_with("libcu")) return "";
  std::error_code ignored;
  const fs::path folder = file.parent_path().filename() == "stubs" ? file.parent_path() / ".." : file.parent_path();
  if (!name.starts_with("libcuda") && !fs::exists(folder / "libcudadevrt.a", ignored)) return "";
  return name.substr(3, name.find_first_of("._") - 3);
}

class StandIn {
 public:
  StandIn(const Workspace& workspace, Language compiler, CompilerCommand command)
      : workspace_(workspace), command_(std::move(command)), is_nvcc_(compiler == Language::cuda) {}

  void make() const {
    using enum CompilerCommand::Goal;
    if (command_.goal == dependencies) return write_rule(command_.output, "object.o");
    if (command_.goal == device_link) return write(start_product("a_dlink.o"));
    if (command_.goal == objects) {
      for (const CompilerCommand::Input& input : command_.inputs) {
        if (!input.language) continue;
        Product object = start_product(fs::path(input.name).filename().replace_extension(".o"));
        add_input(input, object);
        write(object);
      }
      return;
    }
    Product linked = start_product("a.out");
    linked.is_library = command_.goal == library;
    for (const fs::path& folder : command_.library_folders) linked.flags.insert(linked.flags.end(), {"-L", folder});
    for (const CompilerCommand::Input& input : command_.inputs) add_input(input, linked);
    write(linked);
    if (!linked.is_library) workspace_.note_program(linked);
  }

 private:
  Product start_product(const fs::path& usual_name) const {
    return {.path = command_.output.empty() ? fs::absolute(usual_name) : command_.output,
            .directory = fs::current_path(),
            .flags = command_.program_flags,
            .uses_cuda = is_nvcc_};
  }

  void write(const Product& product) const {
    workspace_.write_placeholder(product);
    if (command_.writes_dependencies) write_rule(fs::path(product.path).replace_extension(".d"), product.path);
  }

  /// The build may go on to read it. It needs no prerequisites, since the copy is built only once.
  void write_rule(const fs::path& usual_file, const std::string& target) const {
    const fs::path& file = command_.dependency_file.empty() ? usual_file : command_.dependency_file;
    if (!file.empty()) replace_file(workspace_.copy_of(file), fs::path(target).filename().string() + " :\n");
  }

  /// Returns whether the build made that file.
  bool add_products(const fs::path& file, Product& whole) const {
    const std::vector<Product> parts = workspace_.products_in(file);
    for (const Product& part : parts) {
      for (const Unit& unit : part.units) {
        // A library may be named twice.
        const auto is_same = [&](const Unit& other) {
          return other.source == unit.source && other.flags == unit.flags;
        };
        if (std::ranges::none_of(whole.units, is_same)) whole.units.push_back(unit);
      }
      whole.flags.insert(whole.flags.end(), part.flags.begin(), part.flags.end());
      whole.uses_cuda |= part.uses_cuda;
    }
    return !parts.empty();
  }

  void add_library(const std::string& name, Product& whole) const {
    const Words files =
        name.starts_with(':') ? Words{name.substr(1)} : Words{"lib" + name + ".so", "lib" + name + ".a"};
    for (const fs::path& folder : command_.library_folders) {
      if (std::ranges::any_of(files, [&](const std::string& file) { return add_products(folder / file, whole); }))
        return;
    }
    whole.uses_cuda |= name.starts_with("cuda");
    if (!starts_with_any(name, {"cudart", "cudadevrt"})) whole.flags.push_back("-l" + name);
  }

  void add_input(const CompilerCommand::Input& input, Product& whole) const {
    if (input.is_library_name()) return add_library(input.name, whole);
    if (!input.language && add_products(input.name, whole)) return;
    if (const std::string name = toolkit_library(input.name); !name.empty()) return add_library(name, whole);
    const fs::path original = workspace_.original_of(input.name);
    if (!fs::exists(workspace_.copy_of(input.name)) && !fs::exists(original)) {
      throw UserError(fmt::format("{} does not exist{}", original.string(),
                                  input.language ? "." : ", and this build does not make it. Build that first."));
    }
    if (input.language) whole.units.push_back({input.name, *input.language, command_.unit_flags});
    if (is_linker_input(input.name)) whole.flags.push_back(input.name);
  }

  const Workspace& workspace_;
  CompilerCommand command_;
  bool is_nvcc_;
};

/// A program that the build runs may generate sources, so it is really built now. One that uses CUDA does nothing: it
/// is for Warpstep to run.
int run_placeholder(const Workspace& workspace, Words words) {
  const std::vector<Product> products = workspace.products_in(fs::canonical(words.at(0)));
  if (products.empty() || products[0].uses_cuda) return 0;
  const Toolkit toolkit = find_toolkit();
  const auto run_nvcc = [&](const Words& flags, const Words& files) {
    Words command = {toolkit.nvcc, "-ccbin", toolkit.host_compiler, "-Wno-deprecated-gpu-targets"};
    for (const Words& part : {files, flags}) command.insert(command.end(), part.begin(), part.end());
    if (const ToolResult result = run_tool(command); result.status != 0) throw UserError(result.output);
  };
  words[0] = make_unique_folder(workspace.folder(), "tool-") / "program";
  Words linked = {"-forward-unknown-to-host-compiler", "--no-device-link", "-cudart=none", "-o", words[0]};
  for (const Unit& unit : products[0].units) {
    linked.push_back(fmt::format("{}{}.o", words[0], linked.size()));
    const fs::path source = fs::exists(unit.source) ? fs::path(unit.source) : workspace.original_of(unit.source);
    run_nvcc(unit.flags, {"-c", "-x", unit.language == Language::c ? "c" : "c++", source, "-o", linked.back()});
  }
  run_nvcc(products[0].flags, linked);
  become(words);
}

}  // namespace

std::map<std::string, std::string> install_stand_ins(const Workspace& workspace, const Toolkit& toolkit,
                                                     const Installation& installation) {
  const auto install = [&](const std::string& name, std::string_view role) {
    write_script(workspace.tools() / name,
                 fmt::format("unset {}\nexport WARPSTEP_NVCC={} WARPSTEP_HOST_COMPILER={}\nexec {} {} {} {} \"$@\"\n",
                             protocol::stand_ins_variable, shell_quoted(toolkit.nvcc),
                             shell_quoted(toolkit.host_compiler), shell_quoted(installation.prefix / "bin/warpstep"),
                             stand_in_subcommand, shell_quoted(workspace.folder()), role));
  };
  for (const auto& [name, language] : compiler_names(toolkit)) install(name, magic_enum::enum_name(language));
  install(placeholder_runner, placeholder_runner);
  for (const char* name : file_commands) {
    if (!find_program(name, environment("PATH")).empty()) install(name, name);
  }
  // These would read a placeholder, or submit it as a job.
  for (const char* name : {"strip", "cuobjdump", "nvdisasm", "nvprof", "ncu", "nsys", "compute-sanitizer",
                           "cuda-memcheck", "sbatch", "srun", "qsub"})
    write_script(workspace.tools() / name, "");
  // CMake runs this to learn what `native` is. Without a GPU, it is what the simulator answers.
  const fs::path nvcc = fs::canonical(toolkit.real_nvcc());
  write_script(workspace.tools() / "CMakeDetermineCompilerABI_CUDA.bin",
               fmt::format("found=$({} 2>/dev/null) || found=90\nprintf %s \"${{found%%,*}}\"\n",
                           shell_quoted(nvcc.parent_path() / "__nvcc_device_query")));

  // A build learns where the toolkit is from nvcc's path, so the stand-ins come last, for compilers that are missing.
  const fs::path library = installation.redirect_library();
  std::map<std::string, std::string> variables = {
      {"PATH", fmt::format("{}:{}", prepend(nvcc.parent_path(), "PATH"), workspace.tools().string())},
      {"LD_PRELOAD", prepend(library.filename(), "LD_PRELOAD")},
      {"LD_LIBRARY_PATH", prepend(library.parent_path(), "LD_LIBRARY_PATH")},
      {protocol::stand_ins_variable, workspace.tools()},
      {"CUDACXX", nvcc}};
  for (const char* name : {"CUDA_HOME", "CUDA_PATH"}) variables[name] = nvcc.parent_path().parent_path();
  if (const fs::path links = workspace.tools() / "lib"; link_libraries(toolkit.library_directory, links)) {
    for (const char* name : {"LIBRARY_PATH", "CMAKE_LIBRARY_PATH"}) variables[name] = prepend(links, name);
  }
  return variables;
}

int serve_as_stand_in(std::span<char*> words) {
  if (words.size() < 2) throw UserError("this command is only for Warpstep's own use.");
  const Workspace workspace(words[0]);
  const std::string role = words[1];
  if (std::ranges::count(file_commands, role) != 0) {
    Words command = kept_in_copy({words.begin() + 1, words.end()}, workspace);
    command[0] = find_program(command[0], environment("PATH"));
    if (is_under(command[0], workspace.tools())) throw UserError(role + " is not on the build's PATH.");
    become(command);
  }
  const Words arguments(words.begin() + 2, words.end());
  const std::optional<Language> compiler = magic_enum::enum_cast<Language>(role);
  if (!compiler) return run_placeholder(workspace, arguments);
  if (is_asked_by_cmake()) become_compiler(*compiler, arguments);
  CompilerCommand command = read_command(*compiler, arguments);
  // Without a file that it knows, as with --version, it is a question about the compiler.
  const auto is_known = [&](const CompilerCommand::Input& input) {
    return input.language || is_linker_input(input.name) || !workspace.products_in(input.name).empty();
  };
  if (command.goal == CompilerCommand::Goal::other || command.output == "/dev/null" ||
      std::ranges::none_of(command.inputs, is_known))
    become_compiler(*compiler, arguments);
  StandIn(workspace, *compiler, std::move(command)).make();
  return 0;
}

}  // namespace warpstep::toolchain
