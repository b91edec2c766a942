// Arguments and paths, as people type or paste them. No shell reads them, so nothing is expanded or run.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace warpstep::editing {

/// Splits at spaces, but not inside '…' or "…" or after a backslash. Throws UserError for a quote that is not closed.
std::vector<std::string> split_words(std::string_view line);
/// A line that splits into these words.
std::string join_words(const std::vector<std::string>& words);

/// Takes `~`, quotes, backslashes and file:// addresses. A name that exists just as it is typed is taken so.
std::filesystem::path typed_path(std::string_view text, const std::filesystem::path& folder);

}  // namespace warpstep::editing
