#include "core/editing/typed_words.h"

#include <charconv>
#include <iomanip>
#include <sstream>

#include "core/base/files.h"

namespace warpstep::editing {
namespace {

constexpr std::string_view spaces = " \t\r\n";

struct Split {
  std::vector<std::string> words;
  char open_quote = 0;
};

Split split(std::string_view line) {
  Split result;
  char& quote = result.open_quote;
  bool is_in_word = false;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const char byte = line[i];
    if (quote == 0 && spaces.find(byte) != std::string_view::npos) {
      is_in_word = false;
      continue;
    }
    if (!std::exchange(is_in_word, true)) result.words.emplace_back();
    const bool escapes = byte == '\\' && i + 1 < line.size() &&
                         (quote == 0 || (quote == '"' && (line[i + 1] == '"' || line[i + 1] == '\\')));
    if (quote == 0 ? byte == '"' || byte == '\'' : byte == quote) {
      quote = quote == 0 ? byte : '\0';
    } else {
      result.words.back() += line[escapes ? ++i : i];
    }
  }
  return result;
}

std::string without_percents(std::string_view address) {
  std::string path;
  for (std::size_t i = 0; i < address.size(); ++i) {
    const std::string_view digits = address.substr(i + 1, 2);
    unsigned char byte = 0;
    const bool is_code =
        address[i] == '%' && digits.size() == 2 &&
        std::from_chars(digits.data(), digits.data() + digits.size(), byte, 16).ptr == digits.data() + digits.size() &&
        byte != 0;
    path += is_code ? static_cast<char>(byte) : address[i];
    if (is_code) i += digits.size();
  }
  return path;
}

}  // namespace

std::vector<std::string> split_words(std::string_view line) {
  Split result = split(line);
  if (result.open_quote != 0) throw UserError(std::string("A quote (") + result.open_quote + ") is not closed.");
  return std::move(result.words);
}

std::string join_words(const std::vector<std::string>& words) {
  std::ostringstream line;
  for (const std::string& word : words) {
    if (&word != words.data()) line << ' ';
    const bool is_plain = !word.empty() && word.find_first_of(" \t\r\n\"'\\") == std::string::npos;
    is_plain ? line << word : line << std::quoted(word);
  }
  return line.str();
}

std::filesystem::path typed_path(std::string_view text, const std::filesystem::path& folder) {
  std::error_code ignored;
  if (std::filesystem::exists(folder / text, ignored)) return folder / text;
  text.remove_prefix(std::min(text.find_first_not_of(spaces), text.size()));
  std::string path(text.substr(0, text.find_last_not_of(spaces) + 1));
  if (const Split parts = split(path); parts.words.size() == 1 && parts.open_quote == 0) path = parts.words[0];
  for (const std::string_view scheme : {"file:///", "file://localhost/"}) {
    if (path.starts_with(scheme)) return without_percents(path.substr(scheme.size() - 1));
  }
  const std::string home = environment("HOME");
  if ((path == "~" || path.starts_with("~/")) && !home.empty()) return home + (path == "~" ? "/" : path.substr(1));
  return folder / path;
}

}  // namespace warpstep::editing
