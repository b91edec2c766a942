#include "live/toolchain/toolkit.h"

#include <fmt/format.h>
#include <unistd.h>

#include <fstream>
#include <optional>
#include <sstream>

#include "core/base/files.h"
#include "core/model/source.h"
#include "live/toolchain/host_compiler.h"
#include "live/toolchain/pip.h"

namespace warpstep::toolchain {
namespace {

namespace fs = std::filesystem;

fs::path on_path(const char* name) { return find_program(name, environment("PATH")); }

bool is_script(const fs::path& program) { return std::ifstream(program).get() == '#'; }

DryRun ask_nvcc(const Toolkit& toolkit, const ToolOptions& options = {}) {
  return dry_run({toolkit.nvcc, "-ccbin", toolkit.host_compiler, "-E", "none.cu"}, options);
}

/// Where g++ looks for the programs that it runs.
std::string program_path_of(const fs::path& compiler) {
  constexpr std::string_view label = "programs: =";
  std::istringstream lines(run_tool({compiler, "-print-search-dirs"}, {.environment = {{"LC_ALL", "C"}}}).output);
  std::string folders;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(label)) folders = line.substr(label.size()) + ":";
  }
  return folders + environment("PATH");
}

/// The toolkit of `real_nvcc`, started as `nvcc`, with no host compiler yet. Empty unless it is of CUDA 12 or 13.
std::optional<Toolkit> toolkit_around(const fs::path& nvcc, const fs::path& real_nvcc) {
  const fs::path root = fs::canonical(real_nvcc).parent_path().parent_path();
  for (const char* folder : {"targets/x86_64-linux/lib", "lib64", "lib/x86_64-linux-gnu", "lib"}) {
    for (const int major : {13, 12}) {
      if (fs::exists(root / folder / fmt::format("libcudart.so.{}", major)))
        return Toolkit{.nvcc = fs::absolute(nvcc), .library_directory = root / folder, .major_version = major};
    }
  }
  return std::nullopt;
}

std::string how_to_install() {
  if (!pip_nvcc().empty()) {
    return "Run `pip install 'warpstep[nvcc]'` in the Python environment that has Warpstep, which adds NVIDIA's nvcc; "
           "or install CUDA 12 or 13.";
  }
  return "Install CUDA 12 or 13, and g++. Without root, " + how_to_get_nvcc("13.0") +
         ". From Warpstep's source, start it with ./run, which installs nvcc by itself.";
}

fs::path find_host_compiler(const fs::path& nvcc) {
  if (const fs::path chosen = environment("WARPSTEP_HOST_COMPILER"); !chosen.empty()) {
    if (is_program(chosen)) return fs::absolute(chosen);
    throw UserError(fmt::format("WARPSTEP_HOST_COMPILER is {}, which is not a program.", chosen.string()));
  }
  for (const fs::path& candidate : {from_build(WARPSTEP_BUILD_COMPILER),
                                    fs::absolute(nvcc).parent_path() / "x86_64-conda-linux-gnu-g++", on_path("g++")}) {
    if (is_program(candidate)) return candidate;
  }
  throw UserError(
      "g++ was not found, and nvcc needs it. Install your system's package, as with `sudo apt install g++`. Without "
      "root, " +
      how_to_get_nvcc("13.0") + ".");
}

}  // namespace

std::string how_to_get_nvcc(std::string_view version) {
  return fmt::format(
      "run `micromamba create -p ~/cuda-{0} -c conda-forge cuda-nvcc-impl={0} gxx_impl_linux-64=12`, and set "
      "WARPSTEP_NVCC to ~/cuda-{0}/bin/nvcc",
      version);
}

bool is_program(const fs::path& path) {
  std::error_code ignored;
  return access(path.c_str(), X_OK) == 0 && fs::is_regular_file(path, ignored);
}

fs::path find_program(const std::string& name, const std::string& list) {
  for (const fs::path& folder : split_folders(list)) {
    if (is_program(folder / name)) return fs::absolute(folder / name);
  }
  return {};
}

std::string DryRun::variable(const std::string& name) const {
  const auto found = variables.find(name);
  return found == variables.end() ? "" : found->second;
}

DryRun dry_run(std::vector<std::string> command, const ToolOptions& options) {
  constexpr std::string_view mark = "#$ ";
  command.insert(command.begin() + 1, "--dryrun");
  ToolResult result = run_tool(command, options);
  const SourceFile log{.text = std::move(result.output)};
  DryRun plan;
  bool is_clear = result.status == 0;
  for (std::string_view line : log.lines()) {
    if (!line.starts_with(mark)) {
      is_clear = is_clear && plan.variables.empty();
      plan.warnings.append(line).append("\n");
      continue;
    }
    line.remove_prefix(mark.size());
    const std::size_t end = line.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
    if (end != std::string_view::npos && line[end] == '=') {
      plan.variables[std::string(line.substr(0, end))] = line.substr(end + 1);
    } else {
      plan.commands.emplace_back(line);
    }
  }
  if (!is_clear) plan.commands.clear();
  return plan;
}

fs::path Toolkit::real_nvcc() const {
  if (!is_script(nvcc)) return nvcc;
  const fs::path real = ask_nvcc(*this).nvcc();
  return real.is_absolute() && is_program(real) ? real : nvcc;
}

std::string Toolkit::identity() const {
  std::error_code ignored;
  std::string all =
      fs::canonical(nvcc, ignored).string() + "\n" + fs::canonical(host_compiler, ignored).string() + "\n";
  if (is_script(nvcc)) {
    const DryRun listed = ask_nvcc(*this);
    all += fs::canonical(listed.nvcc(), ignored).string() + "\n";
    for (const std::string& command : listed.commands) all += command + "\n";
  }
  if (is_script(host_compiler)) all += run_tool({host_compiler, "-###", "-E", "-x", "c++", "/dev/null"}).output;
  return all;
}

std::vector<fs::path> Toolkit::parts(const fs::path& scratch) const {
  const DryRun listed = ask_nvcc(*this, {scratch, {{"TMPDIR", "."}}});
  const fs::path here = listed.variable("_HERE_");
  const fs::path headers = include_directory();
  std::vector<fs::path> files = {nvcc,
                                 host_compiler,
                                 listed.nvcc(),
                                 here / "nvcc.profile",
                                 here / "crt/link.stub",
                                 fs::path(listed.variable("NVVMIR_LIBRARY_DIR")) / "libdevice.10.bc",
                                 library_directory / "libcudadevrt.a",
                                 headers / "fatbinary_section.h",
                                 headers / "math_constants.h"};
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(headers / "crt", ignored)) files.push_back(entry);
  const std::string path = listed.variable("CICC_PATH") + ":" + listed.variable("PATH");
  for (const char* name : {"cudafe++", "cicc", "ptxas", "fatbinary", "nvlink"})
    files.push_back(find_program(name, path));
  const std::string host_path = program_path_of(host_compiler);
  for (const char* name : {"cc1", "cc1plus", "as", "collect2", "ld"}) files.push_back(find_program(name, host_path));
  std::erase_if(files, [](const fs::path& file) { return !file.is_absolute(); });
  return files;
}

fs::path Toolkit::include_directory() const {
  const fs::path beside = library_directory.parent_path() / "include";
  return fs::exists(beside) ? beside : library_directory.parent_path().parent_path() / "include";
}

bool Toolkit::has_library(std::string_view name) const {
  const std::string file = fmt::format("lib{}.so", name);
  return fs::exists(library_directory / file) || fs::exists(library_directory / "stubs" / file) ||
         unlinked_libraries(library_directory).contains(file);
}

Toolkit find_toolkit() {
  const fs::path chosen = environment("WARPSTEP_NVCC");
  if (!chosen.empty() && !is_program(chosen)) {
    throw UserError(fmt::format("nvcc was not found: WARPSTEP_NVCC is {}, which is not a program. {}", chosen.string(),
                                how_to_install()));
  }
  std::vector<fs::path> candidates = {chosen};
  if (chosen.empty()) {
    candidates = {from_build(WARPSTEP_BUILD_NVCC), on_path("nvcc"), fs::path(environment("CUDA_HOME")) / "bin/nvcc",
                  "/usr/local/cuda/bin/nvcc", pip_nvcc()};
  }
  std::string problem = "nvcc was not found";
  for (const fs::path& nvcc : candidates) {
    if (!is_program(nvcc)) continue;
    std::optional<Toolkit> toolkit = toolkit_around(nvcc, nvcc);
    if (!toolkit) toolkit = toolkit_around(nvcc, Toolkit{nvcc, find_host_compiler(nvcc)}.real_nvcc());
    if (toolkit) {
      toolkit->host_compiler = find_host_compiler(nvcc);
      return with_system_compiler(*std::move(toolkit));
    }
    problem = nvcc.string() + " is not from CUDA 12 or 13";
  }
  throw UserError(problem + ". " + how_to_install());
}

}  // namespace warpstep::toolchain
