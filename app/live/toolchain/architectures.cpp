// One -arch in place of all that the user asked for.
#include "live/toolchain/flags.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <tuple>

#include "core/base/files.h"
#include "live/os/subprocess.h"

namespace warpstep::toolchain {
namespace {

struct Architecture {
  int number = 0;
  std::string suffix;
};

/// The first in "sm_90a" or "arch=compute_80,code=sm_86".
Architecture parse(std::string_view request) {
  const std::size_t key = request.find("arch=");
  std::string_view name = key == std::string_view::npos ? request : request.substr(key + 5);
  name = name.substr(0, name.find(','));
  Architecture found;
  if (name.starts_with("sm_") || name.starts_with("compute_")) {
    found.suffix = {std::from_chars(name.begin() + name.find('_') + 1, name.end(), found.number).ptr, name.end()};
  }
  if (found.number <= 0 || (!found.suffix.empty() && found.suffix != "a" && found.suffix != "f")) {
    throw UserError(fmt::format("`{}` names no GPU architecture. Write it as in -arch=sm_80.", request));
  }
  return found;
}

/// Asks as nvcc does. The number is 0 where there is no GPU.
Architecture native(const Toolkit& toolkit) {
  const ToolResult answer = run_tool({canonical(toolkit.nvcc).parent_path() / "__nvcc_device_query"});
  Architecture found;
  if (answer.status == 0)
    std::from_chars(answer.output.data(), answer.output.data() + answer.output.size(), found.number);
  return found;
}

}  // namespace

std::string choose_architecture(const std::vector<std::string>& requests, const Toolkit& toolkit) {
  std::vector<Architecture> wanted;
  for (const std::string& request : requests) {
    if (request == "all" || request == "all-major") continue;
    Architecture one = request == "native" ? native(toolkit) : parse(request);
    if (one.number > 0) wanted.push_back(std::move(one));
  }
  if (wanted.empty()) return "";
  const Architecture chosen = std::ranges::min(wanted, {}, [&](const Architecture& one) {
    return std::tuple(one.number < oldest_architecture(toolkit.major_version), one.number);
  });
  return fmt::format("sm_{}{}", chosen.number, chosen.suffix);
}

std::vector<std::string> target_words(const std::string& chosen, int device, const Toolkit& toolkit) {
  const int usual = toolkit.major_version >= 13 ? 75 : 52;
  const Architecture asked = chosen.empty() ? Architecture{std::min(usual, device)} : parse(chosen);
  if (asked.number > device || !asked.suffix.empty()) return {"-arch=" + chosen};
  return {fmt::format("-arch=compute_{}", asked.number), fmt::format("-code=sm_{}", device)};
}

}  // namespace warpstep::toolchain
