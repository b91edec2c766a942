// Characters that slides, PDFs, web pages and input methods put in place of those that code needs.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpstep::syntax {

struct Lookalike {
  int line = 0;         ///< From 1.
  std::string problem;  ///< Names the character and its column.
  std::string fix;
};

/// The first at or after byte `from`. Its `line` is not set.
std::optional<Lookalike> find_lookalike(std::string_view line, std::size_t from = 0);

/// The first of each line of C++ that has one outside its comments and its strings.
std::vector<Lookalike> lookalikes_in_code(const std::vector<std::string_view>& lines);

}  // namespace warpstep::syntax
