#include "core/text/encoding.h"

#include <fmt/format.h>
#include <iconv.h>

#include <algorithm>
#include <fstream>
#include <optional>

#include "core/base/files.h"
#include "core/base/limits.h"

namespace warpstep::text {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";

/// Empty unless all of it is valid.
std::optional<std::string> convert(std::string input, const char* from, const char* to) {
  iconv_t converter = iconv_open(to, from);
  std::string output(3 * input.size(), '\0');
  char* in = input.data();
  char* out = output.data();
  std::size_t in_left = input.size();
  std::size_t out_left = output.size();
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  output.resize(output.size() - out_left);
  return in_left == 0 ? std::optional(std::move(output)) : std::nullopt;
}

/// Its name for iconv, or null if the text does not start with a mark of UTF-16.
const char* utf16_form(std::string_view bytes) {
  return bytes.starts_with("\xFF\xFE") ? "UTF-16LE" : bytes.starts_with("\xFE\xFF") ? "UTF-16BE" : nullptr;
}

bool continues(unsigned char byte) { return (byte & 0xC0U) == 0x80; }

bool has_stray_return(std::string_view text) {
  for (std::size_t at = 0; (at = text.find('\r', at)) != std::string_view::npos; ++at) {
    if (!text.substr(at).starts_with("\r\n")) return true;
  }
  return false;
}

/// A compiler ends a line at each CR. Several before one LF are one ending that was converted twice.
std::string without_stray_returns(std::string_view text) {
  std::string mended;
  for (std::size_t at = 0; (at = text.find('\r')) != std::string_view::npos;) {
    const std::size_t end = std::min(text.find_first_not_of('\r', at), text.size());
    mended.append(text.substr(0, at)).append(text.substr(end).starts_with('\n') ? "\r" : std::string(end - at, '\n'));
    text.remove_prefix(end);
  }
  return mended.append(text);
}

std::string start_of_file(const fs::path& file, std::uint64_t most) {
  std::string start;
  if (std::error_code ignored; fs::is_regular_file(file, ignored)) {
    start.resize(std::min<std::uint64_t>(fs::file_size(file, ignored), most));
    start.resize(std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start)).gcount());
  }
  return start;
}

}  // namespace

std::size_t character_size(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  const std::size_t size = lead < 0xC2 || lead > 0xF4 ? 1 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  return size <= text.size() && std::ranges::all_of(text.substr(1, size - 1), continues) ? size : 1;
}

std::string as_utf8(std::string_view text) {
  std::string whole;
  for (std::size_t size = 0; !text.empty(); text.remove_prefix(size)) {
    size = character_size(text);
    const std::string_view character = text.substr(0, size);
    if (size > 1 || static_cast<unsigned char>(text[0]) < 0x80) {
      whole += character;
    } else {
      whole += convert(std::string(character), "CP1252", "UTF-8").value_or("\uFFFD");
    }
  }
  return whole;
}

std::size_t character_count(std::string_view text) { return text.size() - std::ranges::count_if(text, continues); }

std::string for_display(std::string_view line) {
  std::string shown;
  std::size_t column = 0;
  for (const char byte : as_utf8(line)) {
    const std::size_t count = byte == '\t' ? 4 - column % 4 : 1;
    shown.append(count, byte == '\t' ? ' ' : byte);
    column += continues(byte) ? 0 : count;
  }
  return shown;
}

std::string decode(std::string bytes, const std::string& name) {
  if (const char* form = utf16_form(bytes)) {
    std::optional<std::string> converted = convert(bytes.substr(2), form, "UTF-8");
    if (!converted) throw UserError(name + " starts as UTF-16 does, but is damaged or cut short.");
    bytes = *std::move(converted);
  }
  if (bytes.starts_with("\177ELF")) throw UserError(name + " is a compiled program, and not its source file.");
  if (bytes.find('\0') != std::string::npos)
    throw UserError(name + " is not text: it has zero bytes. If an editor shows it as text, save it as UTF-8.");
  return has_stray_return(bytes) ? without_stray_returns(bytes) : bytes;
}

bool needs_decoding(const fs::path& file) {
  const std::string start = start_of_file(file, limit_of(Limit::source));
  if (utf16_form(start) != nullptr) return true;
  return start.size() < limit_of(Limit::source) && start.find('\0') == std::string::npos && has_stray_return(start);
}

std::string read(const fs::path& file) {
  std::error_code error;
  if (fs::is_other(file, error)) throw UserError(file.string() + " is not a regular file.");
  if (const auto size = fs::file_size(file, error); !error && size > limit_of(Limit::source))
    throw UserError(fmt::format("{} is larger than {}.", file.string(), describe(Limit::source)));
  return decode(read_file(file), file);
}

void replace(const fs::path& file, std::string_view text) {
  const char* form = utf16_form(start_of_file(file, 2));
  const auto wide = form == nullptr ? std::nullopt : convert(std::string(utf8_mark) + as_utf8(text), "UTF-8", form);
  replace_file(file, wide ? *wide : text);
}

}  // namespace warpstep::text
