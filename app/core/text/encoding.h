// Text files as editors save them. The rest of Warpstep sees only bytes that a compiler can read.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace warpstep::text {

/// The length of the UTF-8 character that `text` starts with. A byte that starts none counts as one by itself.
std::size_t character_size(std::string_view text);

/// With each byte that is not UTF-8 taken for Windows-1252, which includes Latin-1.
std::string as_utf8(std::string_view text);

/// Of UTF-8.
std::size_t character_count(std::string_view text);

/// A line as UTF-8, with spaces for its tabs.
std::string for_display(std::string_view line);

/// UTF-16 becomes UTF-8, a bare CR becomes LF, and CR CR LF becomes CR LF. Other bytes stay, since they may be in a
/// string that the program prints. Throws UserError, which calls the file `name`.
std::string decode(std::string bytes, const std::string& name);

/// Whether a compiler would misread the file unless it is decoded.
bool needs_decoding(const std::filesystem::path& file);

/// Decoded. Throws UserError, also for what is no regular file or is over the limit on sources.
std::string read(const std::filesystem::path& file);

/// As replace_file. A file that is UTF-16 stays so.
void replace(const std::filesystem::path& file, std::string_view text);

}  // namespace warpstep::text
