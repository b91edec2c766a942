#include "core/syntax/tokens.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "core/syntax/parse.h"

namespace warpstep::syntax {
namespace {

constexpr std::size_t page_lines = 64;
constexpr std::size_t longest_line = 2000;
constexpr std::size_t longest_comment = 1U << 18U;
constexpr std::size_t max_openers = 16;
constexpr std::chrono::milliseconds page_time(250);
constexpr std::string_view blanks = " \t\r\f\v";

bool is_letter(unsigned char byte) { return std::isalnum(byte) != 0 || byte == '_' || byte > 127; }

TokenKind kind_of(std::string_view type, std::string_view text) {
  constexpr auto cuda_words =
      std::to_array<std::string_view>({"threadIdx", "blockIdx", "blockDim", "gridDim", "dim3", "<<<", ">>>"});
  constexpr auto keyword_types = std::to_array<std::string_view>({"primitive_type", "auto", "this", "true", "false"});
  if (type == "comment") return TokenKind::comment;
  if (type.ends_with("string_literal") || type == "char_literal") return TokenKind::text;
  if (type == "number_literal") return TokenKind::number;
  if (text.starts_with("cuda") || text.starts_with("__") || std::ranges::count(cuda_words, text) != 0 ||
      text == "<< <" || text == ">> >")
    return TokenKind::cuda_word;
  if (!is_letter(text[0])) return TokenKind::symbol;
  return std::ranges::count(keyword_types, type) != 0 || is_keyword(text) ? TokenKind::keyword : TokenKind::word;
}

/// Takes `#define` or the like out of the line, since the grammar does not split what follows it.
std::string_view take_directive(std::string_view line, char* copy) {
  const std::size_t hash = line.find_first_not_of(blanks);
  if (hash == std::string_view::npos || line[hash] != '#') return {};
  const std::string_view name(line.begin() + hash, std::find_if_not(line.begin() + hash + 1, line.end(), is_letter));
  std::fill_n(copy + hash, name.size(), ';');
  return name;
}

}  // namespace

void Highlighter::set_text(std::string text) {
  const std::size_t same = std::ranges::mismatch(text, text_).in1 - text.begin();
  const std::size_t changed = line_at(same);
  pages_.erase(pages_.lower_bound(changed - changed % page_lines), pages_.end());
  text_ = std::move(text);
  starts_.resize(changed + 1);
  starts_[0] = text_.starts_with("\xEF\xBB\xBF") ? 3 : 0;
  for (auto at = text_.find('\n', starts_.back()); at != std::string::npos; at = text_.find('\n', at + 1))
    starts_.push_back(at + 1);
}

std::size_t Highlighter::line_at(std::size_t offset) const {
  return std::max<std::size_t>(std::ranges::upper_bound(starts_, offset) - starts_.begin(), 1) - 1;
}

std::string_view Highlighter::line_text(std::size_t index) const {
  if (index >= starts_.size()) return {};
  const std::size_t end = index + 1 < starts_.size() ? starts_[index + 1] - 1 : text_.size();
  const std::string_view line = std::string_view(text_).substr(starts_[index], end - starts_[index]);
  return line.substr(0, line.size() - (line.ends_with('\r') ? 1 : 0));
}

Highlighter::Page Highlighter::read_page(std::size_t first) const {
  // The page may start within a comment. The lines since the last one ended that could open another go in front.
  const std::size_t reach = std::min(starts_[first], longest_comment);
  std::string_view above = std::string_view(text_).substr(starts_[first] - reach, reach);
  above.remove_prefix(above.rfind("*/") + 1);
  std::string input;
  for (std::size_t count = 0, at = above.rfind("/*"); count < max_openers && at != std::string_view::npos; ++count) {
    above = above.substr(0, at + 2);
    input.insert(0, std::string(above.substr(above.rfind('\n') + 1)) + "\n");
    at = above.rfind("/*", above.rfind('\n') == std::string_view::npos ? 0 : above.rfind('\n'));
    if (at + 2 == above.size()) break;
  }
  std::vector<std::size_t> offsets;
  std::vector<std::string_view> directives;
  for (std::size_t i = first; i < std::min(first + page_lines, starts_.size()); ++i) {
    const std::string_view whole = line_text(i);
    offsets.push_back(input.size());
    input += whole.substr(0, longest_line);
    directives.push_back(take_directive(whole.substr(0, longest_line), input.data() + offsets.back()));
    input += whole.find("*/", longest_line - 1) != std::string_view::npos ? "*/\n" : "\n";
  }
  std::vector<Span> leaves;
  if (const Tree tree = parse(input += "//*/", std::chrono::steady_clock::now() + page_time)) {
    walk(ts_tree_root_node(tree.get()), [&](TSNode node) {
      const std::size_t begin = ts_node_start_byte(node);
      const std::string_view text = std::string_view(input).substr(begin, ts_node_end_byte(node) - begin);
      const std::string_view type = ts_node_type(node);
      const bool is_leaf = ts_node_child_count(node) == 0 || (type.ends_with("_literal") && !ts_node_has_error(node));
      if (is_leaf && !text.empty()) leaves.push_back({kind_of(type, text), begin, text.size()});
      return !is_leaf;
    });
  }
  Page page(offsets.size());
  auto leaf = leaves.begin();
  for (std::size_t i = 0; i < page.size(); ++i) {
    const std::string_view line = line_text(first + i);
    for (std::size_t at = line.find_first_not_of(blanks); at < line.size();) {
      while (leaf != leaves.end() && leaf->begin + leaf->size <= offsets[i] + at && at < longest_line) ++leaf;
      const bool is_in_leaf = leaf != leaves.end() && leaf->begin <= offsets[i] + at && at < longest_line;
      TokenKind kind = is_in_leaf ? leaf->kind : TokenKind::word;
      std::size_t end = is_in_leaf          ? leaf->begin + leaf->size - offsets[i]
                        : at < longest_line ? line.find_first_of(blanks, at)
                                            : line.size();
      if (kind != TokenKind::comment && kind != TokenKind::text) {
        if (line.data() + at == directives[i].data()) kind = TokenKind::directive, end = at + directives[i].size();
        // A quote that the parser left alone starts a string that is broken or out of place.
        if (line[at] == '"') kind = TokenKind::text, end = std::min(line.find('"', at + 1), line.size()) + 1;
      }
      page[i].push_back({kind, at, std::min(end, line.size()) - at});
      at = line.find_first_not_of(blanks, end);
    }
  }
  return page;
}

std::vector<Token> Highlighter::line(std::size_t index) const {
  if (index >= starts_.size()) return {};
  const auto [page, is_new] = pages_.try_emplace(index - index % page_lines);
  if (is_new) page->second = read_page(page->first);
  std::vector<Token> tokens;
  for (const Span& span : page->second[index % page_lines])
    tokens.push_back({span.kind, line_text(index).substr(span.begin, span.size)});
  return tokens;
}

bool has_split_chevrons(std::string_view line) {
  const Highlighter code{std::string(line)};
  std::string joined;
  int whole = 0;
  for (const Token& token : code.line(0)) {
    if (token.kind == TokenKind::comment) continue;
    joined += token.kind == TokenKind::text ? "''" : token.spelling();
    whole += token.spelling() == "<<<" || token.spelling() == ">>>" ? 1 : 0;
  }
  // The grammar takes `< < <` for one token.
  std::erase_if(joined, [](char letter) { return letter == ' ' || letter == '\t'; });
  return joined.find("<<<") != std::string::npos && whole < (joined.find(">>>") != std::string::npos ? 2 : 1);
}

bool reads_standard_input(const Sources& sources) {
  for (const SourceFile& file : sources.files) {
    const Highlighter code(file.text);
    for (const std::string_view reader : {"cin", "getchar", "scanf", "stdin"}) {
      for (std::size_t i = 0; i < code.line_count(); ++i) {
        const auto is_reader = [&](const Token& token) {
          return token.kind == TokenKind::word && token.text == reader;
        };
        if (code.line_text(i).find(reader) != std::string_view::npos && std::ranges::any_of(code.line(i), is_reader))
          return true;
      }
    }
  }
  return false;
}

}  // namespace warpstep::syntax
