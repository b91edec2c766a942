#include "core/simulator/instructions/table.h"

#include <sstream>

namespace warpstep::testing {

std::uint64_t digest_of(const std::vector<Case>& cases) {
  std::uint64_t digest = 0;
  for (const Case& each : cases) {
    const std::uint64_t* sources = each.sources.data();
    for (std::size_t i = 0; i < 5; ++i) {
      digest = (digest ^ (i < 4 ? sources[i] : each.result)) * 0x9E37'79B9'7F4A'7C15 + 1;
      digest ^= digest >> 29U;
    }
  }
  return digest;
}

std::string table_line(const std::string& name, const std::vector<Case>& cases, std::size_t listed) {
  std::ostringstream line;
  line << name << '\t' << std::hex << digest_of(cases);
  for (std::size_t i = 0; i < listed; ++i) line << (i == 0 ? '\t' : ' ') << cases[i].result;
  return line.str();
}

std::map<std::string, Recording> read_table(std::istream& text) {
  std::map<std::string, Recording> table;
  for (std::string line; std::getline(text, line);) {
    if (line.starts_with('#')) continue;
    const std::size_t tab = line.find('\t');
    Recording& recording = table[line.substr(0, tab)];
    std::istringstream numbers(line.substr(tab + 1));
    numbers >> std::hex >> recording.digest;
    for (std::uint64_t result = 0; numbers >> result;) recording.listed.push_back(result);
  }
  return table;
}

}  // namespace warpstep::testing
