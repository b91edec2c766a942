// The one place where bytes become text. simdutf reads the byte order mark and converts; no encoding is ever guessed.
// Text is UTF-8, and a byte that is not stays in it, since it may be in a string that the program prints.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace warpstep::text {

/// What `as_utf8` shows for a byte that is not UTF-8.
constexpr std::string_view replacement = "\uFFFD";

/// The length of the character that `text` starts with. A byte that starts none counts as one by itself.
std::size_t character_size(std::string_view text);
/// Of that character. Empty for such a byte.
std::optional<char32_t> code_point(std::string_view text);

/// Valid UTF-8, to be shown and never to be saved.
std::string as_utf8(std::string_view text);

/// Of valid UTF-8.
std::size_t character_count(std::string_view text);

/// The longest start of `text` that has at most `most` bytes and splits no character.
std::string_view cut(std::string_view text, std::size_t most);

/// A line as UTF-8, with spaces for its tabs.
std::string for_display(std::string_view line);

/// UTF-16 with a byte order mark becomes UTF-8, a bare CR becomes LF, and CR CR LF becomes CR LF. Other bytes stay.
/// Throws UserError, which calls the file `name`.
std::string decode(std::string bytes, const std::string& name);

/// Decoded. Throws UserError, also for what is no regular file or is over the limit on sources.
std::string read(const std::filesystem::path& file);

/// As replace_file. A file that is UTF-16 stays so, unless `text` has a byte that UTF-16 cannot hold.
void replace(const std::filesystem::path& file, std::string_view text);

}  // namespace warpstep::text
