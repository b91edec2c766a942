#include "core/text/encoding.h"

#include <fmt/format.h>
#include <simdutf.h>

#include <algorithm>
#include <cstring>
#include <fstream>

#include "core/base/files.h"
#include "core/base/limits.h"

namespace warpstep::text {
namespace {

namespace fs = std::filesystem;

bool is_utf16(simdutf::encoding_type form) { return form == simdutf::UTF16_LE || form == simdutf::UTF16_BE; }

std::string from_utf16(std::string_view bytes, simdutf::encoding_type form, const std::string& name) {
  std::u16string units(bytes.size() / 2, 0);
  std::memcpy(units.data(), bytes.data(), 2 * units.size());
  if (form == simdutf::UTF16_BE) simdutf::change_endianness_utf16(units.data(), units.size(), units.data());
  std::string text(3 * units.size(), '\0');
  const simdutf::result result = simdutf::convert_utf16le_to_utf8_with_errors(units.data(), units.size(), text.data());
  if (result.is_err() || bytes.size() % 2 != 0)
    throw UserError(name + " starts as UTF-16 does, but is damaged or cut short.");
  return text.substr(0, result.count);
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

}  // namespace

std::size_t character_size(std::string_view text) {
  if (static_cast<unsigned char>(text[0]) < 0x80) return 1;
  for (std::size_t size = 2; size <= std::min<std::size_t>(text.size(), 4); ++size) {
    if (simdutf::validate_utf8(text.substr(0, size))) return size;
  }
  return 1;
}

std::optional<char32_t> code_point(std::string_view text) {
  char32_t code = 0;
  text = text.substr(0, character_size(text));
  return simdutf::convert_utf8_to_utf32(text.data(), text.size(), &code) == 1 ? std::optional(code) : std::nullopt;
}

std::string as_utf8(std::string_view text) {
  for (std::string whole;; whole += replacement) {
    const simdutf::result valid = simdutf::validate_utf8_with_errors(text.data(), text.size());
    if (valid.is_ok()) return whole.append(text);
    whole += text.substr(0, valid.count);
    text.remove_prefix(valid.count + 1);
  }
}

std::size_t character_count(std::string_view text) { return simdutf::count_utf8(text.data(), text.size()); }

std::string_view cut(std::string_view text, std::size_t most) {
  return text.size() <= most ? text : text.substr(0, simdutf::trim_partial_utf8(text.substr(0, most)));
}

std::string for_display(std::string_view line) {
  std::string shown;
  for (std::size_t tab = 0; (tab = line.find('\t')) != std::string_view::npos; line.remove_prefix(tab + 1)) {
    const std::string piece = as_utf8(line.substr(0, tab));
    shown.append(piece).append(4 - character_count(piece) % 4, ' ');
  }
  return shown + as_utf8(line);
}

std::string decode(std::string bytes, const std::string& name) {
  const simdutf::encoding_type form = simdutf::BOM::check_bom(bytes.data(), bytes.size());
  if (is_utf16(form)) bytes = from_utf16(std::string_view(bytes).substr(simdutf::BOM::bom_byte_size(form)), form, name);
  if (bytes.starts_with("\177ELF")) throw UserError(name + " is a compiled program, and not its source file.");
  if (bytes.find('\0') != std::string::npos)
    throw UserError(name + " is not text: it has zero bytes. If an editor shows it as text, save it as UTF-8.");
  return without_stray_returns(bytes);
}

std::string read(const fs::path& file) {
  std::error_code error;
  if (fs::is_other(file, error)) throw UserError(file.string() + " is not a regular file.");
  if (const auto size = fs::file_size(file, error); !error && size > limit_of(Limit::source))
    throw UserError(fmt::format("{} is larger than {}.", file.string(), describe(Limit::source)));
  return decode(read_file(file), file);
}

void replace(const fs::path& file, std::string_view text) {
  std::string start(4, '\0');
  std::error_code ignored;
  start.resize(fs::is_regular_file(file, ignored) ? std::ifstream(file, std::ios::binary).read(start.data(), 4).gcount()
                                                  : 0);
  const simdutf::encoding_type form = simdutf::BOM::check_bom(start.data(), start.size());
  if (!is_utf16(form) || !simdutf::validate_utf8(text.data(), text.size())) return replace_file(file, text);
  const std::string marked = "\uFEFF" + std::string(text);
  std::u16string units(marked.size(), 0);
  units.resize(simdutf::convert_utf8_to_utf16le(marked.data(), marked.size(), units.data()));
  if (form == simdutf::UTF16_BE) simdutf::change_endianness_utf16(units.data(), units.size(), units.data());
  replace_file(file, {reinterpret_cast<const char*>(units.data()), 2 * units.size()});
}

}  // namespace warpstep::text
