// The text of a recording: lines of comment that start with #, and then a line for each form.
#pragma once

#include <istream>
#include <map>

#include "core/simulator/instructions/operands.h"

namespace warpstep::testing {

struct Recording {
  std::uint64_t digest = 0;           ///< Of every case, sources included.
  std::vector<std::uint64_t> listed;  ///< The results of the first cases.
};

std::uint64_t digest_of(const std::vector<Case>& cases);

/// The name, the digest and the first `listed` results, with tabs between the three. Numbers are hexadecimal.
std::string table_line(const std::string& name, const std::vector<Case>& cases, std::size_t listed);
std::map<std::string, Recording> read_table(std::istream& text);

}  // namespace warpstep::testing
