// Writing out text that somebody else chose, to a place that the user chose.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace warpstep::cli {

/// Valid UTF-8 with no control character but those in `kept`, and none that turns the direction of writing. The bytes
/// of anything else are spelt out, as `\x1b`.
std::string printable(std::string_view text, std::string_view kept = "");

/// A printable cell as RFC 4180 has it, with an apostrophe wherever a spreadsheet could begin a formula.
std::string csv_cell(std::string_view text);

/// Throws UserError if `output` is one of `sources`, is named like a source file, or plainly cannot be written.
void check_output(const std::filesystem::path& output, const std::vector<std::filesystem::path>& sources);

}  // namespace warpstep::cli
