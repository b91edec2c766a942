#include "core/base/files.h"
#include "front/cli/commands.h"
#include "live/toolchain/flags.h"

namespace warpstep::cli {

std::vector<std::string> take_nvcc_flags(std::vector<std::string>& words) {
  constexpr std::string_view option = "--nvcc-flag";
  std::vector<std::string> flags;
  std::vector<std::string> rest;
  for (auto word = words.begin(); word != words.end(); ++word) {
    const auto take_value = [&] {
      if (word + 1 == words.end()) throw UserError(*word + " needs a value.");
      flags.push_back(*++word);
    };
    if (*word == option) {
      take_value();
    } else if (word->starts_with(std::string(option) + "=")) {
      flags.push_back(word->substr(option.size() + 1));
    } else if (const auto count = toolchain::words_in_flag(*word)) {
      flags.push_back(*word);
      if (*count == 2) take_value();
    } else {
      rest.push_back(*word);
    }
  }
  words = std::move(rest);
  return flags;
}

}  // namespace warpstep::cli
