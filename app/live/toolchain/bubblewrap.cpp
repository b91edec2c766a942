#include "live/toolchain/bubblewrap.h"

#include <fmt/format.h>
#include <unistd.h>

#include "core/base/files.h"
#include "live/os/subprocess.h"
#include "live/toolchain/pip.h"

namespace warpstep::toolchain {
namespace {

namespace fs = std::filesystem;

/// Ubuntu lets any program make a user namespace, and then denies it all rights there.
bool is_denied_in_namespace(std::string_view output) {
  return output.find("setting up uid map: Permission denied") != std::string_view::npos ||
         output.find("loopback: Failed RTM_NEW") != std::string_view::npos;
}

std::string remedy_for(const fs::path& bubblewrap, std::string_view output) {
  if (!is_denied_in_namespace(output)) {
    return "It needs bubblewrap 0.8 or later, and user namespaces, which a container, AppArmor or the sysctl "
           "user.max_user_namespaces may forbid. Allow them, or install your system's bubblewrap package.";
  }
  return fmt::format(
      "On Ubuntu 24.04 and later, bubblewrap needs an AppArmor profile to use user namespaces. As root, put "
      "`abi <abi/4.0>, profile warpstep-bwrap \"{}\" flags=(unconfined) {{ userns, }}` into "
      "/etc/apparmor.d/warpstep-bwrap, and run `apparmor_parser -r` on that file.",
      fs::weakly_canonical(bubblewrap).string());
}

}  // namespace

std::vector<fs::path> find_bubblewraps() {
  if (const fs::path chosen = environment("WARPSTEP_BWRAP"); !chosen.empty()) {
    if (access(chosen.c_str(), X_OK) == 0) return {fs::absolute(chosen)};
    throw UserError(
        fmt::format("bubblewrap was not found: WARPSTEP_BWRAP is {}, which is not a program. Point it at "
                    "bwrap, or unset it.",
                    chosen.string()));
  }
  std::vector<fs::path> found;
  // A relative entry could find one among the files that are to be confined.
  for (const fs::path& folder : split_folders(from_build(WARPSTEP_BUILD_TOOLS).string() + ":" + environment("PATH"))) {
    if (folder.is_absolute()) found.push_back(folder / "bwrap");
  }
  std::erase_if(found, [](const fs::path& path) { return access(path.c_str(), X_OK) != 0; });
  if (!found.empty()) return found;
  throw UserError(
      "bubblewrap (bwrap) was not found. Install your system's bubblewrap package. From Warpstep's source, ./run "
      "installs it without root.");
}

std::vector<std::string> first_working(const std::vector<fs::path>& bubblewraps,
                                       const std::vector<std::vector<std::string>>& option_sets,
                                       const fs::path& warpstep) {
  std::string problem;
  for (const fs::path& bubblewrap : bubblewraps) {
    ToolResult result;
    for (std::vector<std::string> words : option_sets) {
      words.insert(words.begin(), bubblewrap);
      std::vector<std::string> trial = words;
      trial.insert(trial.end(), {warpstep, "--version"});
      result = run_tool(trial, {.directory = "/"});
      if (result.status == 0) return words;
    }
    if (problem.empty())
      problem = fmt::format("{} cannot start a sandbox (status {}: {}). {}", bubblewrap.string(), result.status,
                            first_line(result.output), remedy_for(bubblewrap, result.output));
  }
  throw UserError(problem);
}

std::string first_line(const std::string& text) { return text.substr(0, std::min<std::size_t>(text.find('\n'), 300)); }

}  // namespace warpstep::toolchain
