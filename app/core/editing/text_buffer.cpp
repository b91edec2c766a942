#include "core/editing/text_buffer.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

#include "core/syntax/tokens.h"
#include "core/text/encoding.h"

namespace warpstep::editing {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
/// How many lines are searched for an opening bracket, or for the file's way of indenting.
constexpr std::size_t lines_searched = 2000;

bool is_blank(char byte) { return byte == ' ' || byte == '\t'; }

enum class Sort : std::uint8_t { blank, word, symbol };

Sort sort_of(char byte) {
  const auto code = static_cast<unsigned char>(byte);
  return is_blank(byte)                                         ? Sort::blank
         : std::isalnum(code) != 0 || byte == '_' || code > 127 ? Sort::word
                                                                : Sort::symbol;
}

std::string_view indentation_of(std::string_view line) { return line.substr(0, line.find_first_not_of(" \t")); }
bool is_all_blank(std::string_view text) { return indentation_of(text).size() == text.size(); }

/// Of the line by itself, without its comments.
std::vector<std::string_view> code_of(std::string_view line) {
  const syntax::Highlighter code{std::string(line)};
  std::vector<std::string_view> tokens;
  for (const Token& token : code.line(0)) {
    if (token.kind != TokenKind::comment)
      tokens.push_back(line.substr(token.text.data() - code.line_text(0).data(), token.text.size()));
  }
  return tokens;
}

}  // namespace

TextBuffer::TextBuffer(std::string text) : text_(std::move(text)) {
  index_lines();
  numbers_.resize(line_count());
  learn_habits();
  select(0, 0);
}

void TextBuffer::index_lines() {
  starts_.assign(1, text_.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
  for (std::size_t at = text_.find('\n'); at != std::string::npos; at = text_.find('\n', at + 1))
    starts_.push_back(at + 1);
}

void TextBuffer::learn_habits() {
  const std::size_t count = std::min(line_count(), lines_searched);
  std::size_t returns = 0;
  std::array<int, 9> steps{};  // How often a line is that many spaces further in than the last; tabs count under 0.
  std::size_t last = 0;
  for (std::size_t i = 0; i < count; ++i) {
    returns += i + 1 < line_count() && text_[end_of(i)] == '\r' ? 1 : 0;
    if (is_all_blank(line(i))) continue;
    const std::size_t depth = indentation_of(line(i)).size();
    if (depth > last && line(i)[0] == '\t') {
      ++steps[0];
    } else if (depth > last + 1 && depth - last < steps.size()) {
      ++steps[depth - last];
    }
    last = depth;
  }
  ending_ = 2 * returns >= count ? "\r\n" : "\n";
  const auto usual = std::ranges::max_element(steps);
  indent_ = *usual == 0 ? "    " : usual == steps.begin() ? "\t" : std::string(usual - steps.begin(), ' ');
}

std::size_t TextBuffer::end_of(std::size_t line) const {
  if (line + 1 == line_count()) return text_.size();
  const std::size_t feed = starts_[line + 1] - 1;
  return feed > starts_[line] && text_[feed - 1] == '\r' ? feed - 1 : feed;
}

std::size_t TextBuffer::line_at(std::size_t place) const {
  return std::upper_bound(starts_.begin() + 1, starts_.end(), place) - starts_.begin() - 1;
}

std::size_t TextBuffer::column_at(std::size_t place) const {
  std::size_t column = 0;
  for (std::size_t at = start_of(line_at(place)); at < place; at += text::character_size(part({at, text_.size()})))
    column = column_after(text_[at], column);
  return column;
}

std::size_t TextBuffer::place_at(std::size_t line, double column) const {
  const std::size_t end = end_of(line);
  std::size_t at = start_of(line);
  for (std::size_t passed = 0; at < end; at += text::character_size(part({at, end}))) {
    const std::size_t next = column_after(text_[at], passed);
    if (2 * column < static_cast<double>(passed + next)) break;
    passed = next;
  }
  return at;
}

TextBuffer::Range TextBuffer::word_at(std::size_t place) const {
  const std::size_t start = start_of(line_at(place));
  const std::size_t end = end_of(line_at(place));
  Range word{snap(place), snap(place)};
  if (start == end) return word;
  const bool ends_word = word.begin == end || (word.begin > start && sort_of(text_[word.begin - 1]) == Sort::word);
  const Sort sort = sort_of(text_[ends_word ? word.begin - 1 : word.begin]);
  while (word.begin > start && sort_of(text_[word.begin - 1]) == sort) --word.begin;
  while (word.end < end && sort_of(text_[word.end]) == sort) ++word.end;
  return word;
}

TextBuffer::Range TextBuffer::whole_line_at(std::size_t place) const {
  const std::size_t line = line_at(place);
  return {start_of(line), after(end_of(line))};
}

std::size_t TextBuffer::snap(std::size_t place) const {
  const std::size_t line = line_at(place);
  place = std::clamp(place, start_of(line), end_of(line));
  for (std::size_t back = 1; back <= std::min<std::size_t>(3, place - start_of(line)); ++back) {
    if (text::character_size(part({place - back, text_.size()})) > back) return place - back;
  }
  return place;
}

std::size_t TextBuffer::before(std::size_t place) const { return place == 0 ? 0 : snap(place - 1); }

std::size_t TextBuffer::after(std::size_t place) const {
  if (place == text_.size()) return place;
  const std::string_view rest = part({place, text_.size()});
  return place + (rest.starts_with("\r\n") ? 2 : text::character_size(rest));
}

void TextBuffer::select(std::size_t anchor, std::size_t cursor) {
  anchor_ = snap(anchor);
  cursor_ = snap(cursor);
  wanted_column_.reset();
  run_ = Run::none;
}

void TextBuffer::go_to_line(std::size_t line) {
  line = std::min(line, line_count() - 1);
  const std::size_t place = start_of(line) + indentation_of(this->line(line)).size();
  select(place, place);
}

std::size_t TextBuffer::target_of(Motion motion) const {
  const std::size_t current = line_at(cursor_);
  const std::size_t start = start_of(current);
  const std::size_t end = end_of(current);
  std::size_t at = cursor_;
  switch (motion) {
    case Motion::left: return before(at);
    case Motion::right: return after(at);
    case Motion::word_left:
      if (at == start) return before(at);
      while (at - 1 > start && is_blank(text_[at - 1])) --at;
      for (const Sort sort = sort_of(text_[at - 1]); at > start && sort_of(text_[at - 1]) == sort;) --at;
      return at;
    case Motion::word_right:
      if (at == end) return after(at);
      while (at + 1 < end && is_blank(text_[at])) ++at;
      for (const Sort sort = sort_of(text_[at]); at < end && sort_of(text_[at]) == sort;) ++at;
      return at;
    case Motion::line_start: at = start + indentation_of(line(current)).size(); return at == cursor_ ? start : at;
    case Motion::line_end: return end;
    case Motion::start: return start_of(0);
    default: return text_.size();
  }
}

void TextBuffer::move(Motion motion, Anchor anchor) {
  std::size_t target = target_of(motion);
  if (anchor == Anchor::follows && anchor_ != cursor_ && (motion == Motion::left || motion == Motion::right))
    target = motion == Motion::left ? selection().begin : selection().end;
  select(anchor == Anchor::stays ? anchor_ : target, target);
}

void TextBuffer::move_down(std::ptrdiff_t lines, Anchor anchor) {
  const std::size_t column = wanted_column_.value_or(column_at(cursor_));
  const std::ptrdiff_t line = static_cast<std::ptrdiff_t>(line_at(cursor_)) + lines;
  const std::size_t target = line < 0                      ? 0
                             : line >= std::ssize(starts_) ? text_.size()
                                                           : place_at(line, static_cast<double>(column));
  select(anchor == Anchor::stays ? anchor_ : target, target);
  wanted_column_ = column;
}

void TextBuffer::apply(Edit& edit) {
  const std::size_t first = line_at(edit.at);
  const auto begin = numbers_.begin() + static_cast<std::ptrdiff_t>(first);
  std::vector<int> old(begin, numbers_.begin() + static_cast<std::ptrdiff_t>(line_at(edit.at + edit.length)) + 1);
  const auto count = static_cast<std::size_t>(std::ranges::count(edit.text, '\n')) + 1;
  if (count != old.size()) {
    if (edit.numbers.size() != count) {
      // A number stays with its line's first word.
      const bool keeps_head = edit.at > start_of(first) && !is_all_blank(part({start_of(first), edit.at}));
      edit.numbers.assign(count, 0);
      if (!keeps_head || old.size() > 1) edit.numbers.back() = old.back();
      if (keeps_head) edit.numbers.front() = old.front();
    }
    numbers_.insert(numbers_.erase(begin, begin + std::ssize(old)), edit.numbers.begin(), edit.numbers.end());
  }
  Edit inverse{edit.at, edit.text.size(), text_.substr(edit.at, edit.length), anchor_, cursor_, std::move(old)};
  text_.replace(edit.at, edit.length, edit.text);
  index_lines();
  ++revision_;
  select(edit.anchor, edit.cursor);
  edit = std::move(inverse);
}

void TextBuffer::replace(Range range, std::string text, Run run) {
  const std::size_t end = range.begin + text.size();
  if (part(range) == text) return select(end, end);
  const bool is_in_line = part(range).find('\n') == std::string_view::npos;
  const bool may_join = run != Run::none && run == run_ && is_in_line;
  Edit edit{range.begin, range.end - range.begin, std::move(text), end, end};
  apply(edit);
  run_ = is_in_line ? run : Run::none;
  redo_.clear();
  Edit* last = may_join ? &undo_.back() : nullptr;
  if (last != nullptr && edit.at == last->at + last->length) {
    last->length += edit.length;
    last->text += edit.text;
  } else if (last != nullptr && run == Run::erasing && range.end == last->at) {
    last->at = edit.at;
    last->text.insert(0, edit.text);
  } else {
    undo_.push_back(std::move(edit));
  }
}

bool TextBuffer::replay(std::vector<Edit>& from, std::vector<Edit>& to) {
  if (from.empty()) return false;
  Edit& edit = to.emplace_back(std::move(from.back()));
  from.pop_back();
  apply(edit);
  // Wherever the cursor had gone since, replaying this again shows the place.
  edit.anchor = edit.cursor = edit.at + edit.text.size();
  return true;
}

std::string_view TextBuffer::statement_indentation(std::size_t line, std::string_view head) const {
  std::ptrdiff_t unopened = 0;
  for (std::size_t at = line; line - at < lines_searched; head = this->line(--at)) {
    const std::vector<std::string_view> code = code_of(head);
    unopened += std::ranges::count(code, ")") - std::ranges::count(code, "(");
    if (unopened <= 0) return indentation_of(this->line(at));
    if (at == 0) break;
  }
  return indentation_of(this->line(line));
}

std::optional<std::string_view> TextBuffer::block_indentation(std::size_t line) const {
  int depth = 1;
  for (std::size_t back = 1; back <= std::min(line, lines_searched); ++back) {
    const std::string_view text = this->line(line - back);
    if (text.find_first_of("{}") == std::string_view::npos) continue;
    for (std::vector<std::string_view> code = code_of(text); !code.empty(); code.pop_back()) {
      const std::string_view token = code.back();
      depth += token == "}" ? 1 : token == "{" ? -1 : 0;
      if (depth == 0) return statement_indentation(line - back, text.substr(0, token.data() - text.data()));
    }
  }
  return std::nullopt;
}

void TextBuffer::type(std::string_view character) {
  const Range range = selection();
  const std::size_t line = line_at(range.begin);
  if (character == "}" && is_all_blank(part({start_of(line), range.begin}))) {
    if (const auto indentation = block_indentation(line))
      return replace({start_of(line), range.end}, std::string(*indentation) + "}");
  }
  // A word is undone together with the space before it.
  if (character == " " && range.begin > 0 && !is_blank(text_[range.begin - 1])) run_ = Run::none;
  replace(range, std::string(character), Run::typing);
}

void TextBuffer::paste(std::string_view text) {
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  std::string own;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\r' && text[i] != '\n') {
      own += text[i];
    } else if (!text.substr(i).starts_with("\r\n")) {
      own += ending_;
    }
  }
  if (!own.empty()) replace(selection(), std::move(own));
}

void TextBuffer::break_line() {
  Range range = selection();
  const std::size_t current = line_at(range.begin);
  while (range.begin > start_of(current) && is_blank(text_[range.begin - 1])) --range.begin;
  while (range.end < text_.size() && is_blank(text_[range.end])) ++range.end;
  const std::string_view head = part({start_of(current), range.begin});
  const std::vector<std::string_view> code = code_of(head);
  const std::string_view last = code.empty() ? "" : code.back();
  std::string text = ending_;
  text += last == "{" || last == ";" ? statement_indentation(current, head) : indentation_of(line(current));
  const std::string closing = last == "{" && text_[range.end] == '}' ? text : "";
  if (last == "{") text += indent_;
  const std::size_t cursor = range.begin + text.size();
  replace(range, text + closing);
  select(cursor, cursor);
}

void TextBuffer::erase(Motion motion) {
  if (anchor_ != cursor_) return replace(selection(), "");
  std::size_t target = target_of(motion);
  const std::string_view head = part({start_of(line_at(cursor_)), cursor_});
  if (motion == Motion::left && !head.empty() && head.find_first_not_of(' ') == std::string_view::npos)
    target = cursor_ - 1 - (head.size() - 1) % indent_.size();
  const bool is_one = motion == Motion::left || motion == Motion::right;
  replace({std::min(target, cursor_), std::max(target, cursor_)}, "", is_one ? Run::erasing : Run::none);
}

TextBuffer::Range TextBuffer::selected_lines() const {
  const auto [begin, end] = selection();
  return {line_at(begin), line_at(end > begin ? end - 1 : end) + 1};
}

/// `change` takes a line, and returns the part of it to replace and what with.
template <class Change>
void TextBuffer::change_lines(Change change) {
  const Range lines = selected_lines();
  const Range whole{start_of(lines.begin), whole_line_at(start_of(lines.end - 1)).end};
  const std::array old = {anchor_, cursor_};
  std::array ends = old;
  std::string text;
  for (std::size_t i = lines.begin; i < lines.end; ++i) {
    const auto [cut, added] = change(line(i));
    const std::size_t start = start_of(i);
    text.append(part({start, start + cut.begin})).append(added);
    text.append(part({start + cut.end, whole_line_at(start).end}));
    for (std::size_t end = 0; end < ends.size(); ++end) {
      if (old[end] > start + cut.begin)
        ends[end] = ends[end] + added.size() - (std::min(old[end], start + cut.end) - start - cut.begin);
    }
  }
  replace(whole, std::move(text));
  select(ends[0], ends[1]);
}

void TextBuffer::indent() {
  const Range range = selection();
  const std::size_t current = line_at(range.begin);
  if (range.begin == range.end || (range.end <= end_of(current) && range.begin > start_of(current)))
    return replace(range, indent_.substr(column_at(range.begin) % indent_.size()));
  change_lines([&](std::string_view line) { return std::pair(Range(), line.empty() ? "" : indent_); });
}

void TextBuffer::unindent() {
  change_lines([&](std::string_view line) {
    const std::size_t spaces = std::min(line.find_first_not_of(' '), line.size());
    const std::size_t stop = indent_ == "\t" ? column_after('\t', 0) : indent_.size();
    const std::size_t count = line.starts_with('\t') ? 1 : spaces == 0 ? 0 : (spaces - 1) % stop + 1;
    return std::pair(Range{0, count}, std::string());
  });
}

void TextBuffer::toggle_comment() {
  bool is_comment = true;
  std::size_t margin = SIZE_MAX;
  for (Range lines = selected_lines(); lines.begin < lines.end; ++lines.begin) {
    const std::string_view text = line(lines.begin);
    if (is_all_blank(text)) continue;
    margin = std::min(margin, indentation_of(text).size());
    is_comment &= text.substr(indentation_of(text).size()).starts_with("//");
  }
  change_lines([&](std::string_view line) -> std::pair<Range, std::string> {
    if (is_all_blank(line)) return {};
    if (!is_comment) return {{margin, margin}, "// "};
    const std::size_t at = indentation_of(line).size();
    return {{at, at + (line.substr(at).starts_with("// ") ? 3 : 2)}, ""};
  });
}

void TextBuffer::replace_all(std::string_view text) {
  if (text == text_) return;
  const std::size_t head = std::ranges::mismatch(text, text_).in1 - text.begin();
  std::size_t tail = 0;
  while (head + tail < std::min(text.size(), text_.size()) && text.rbegin()[tail] == text_.rbegin()[tail]) ++tail;
  const std::size_t from_end = text_.size() - cursor_;
  const std::size_t cursor = cursor_ > head && from_end <= tail ? text.size() - from_end : cursor_;
  replace({head, text_.size() - tail}, std::string(text.substr(head, text.size() - tail - head)));
  select(cursor, cursor);
  learn_habits();
}

void TextBuffer::number_lines(std::string_view text) {
  const TextBuffer other{std::string(text)};
  const std::size_t count = line_count();
  const std::size_t common = std::min(count, other.line_count());
  std::size_t tail = 0;
  while (tail < common && line(count - 1 - tail) == other.line(other.line_count() - 1 - tail)) ++tail;
  // Where lines have come or gone, those between the first and the last difference cannot be told.
  std::size_t head = count == other.line_count() ? count - tail : 0;
  while (head + tail < common && line(head) == other.line(head)) ++head;
  for (std::size_t i = 0; i < count; ++i)
    numbers_[i] = static_cast<int>(i < head ? i + 1 : i + tail >= count ? other.line_count() - (count - 1 - i) : 0);
  for (std::vector<Edit>* edits : {&undo_, &redo_}) {
    for (Edit& edit : *edits) edit.numbers.clear();
  }
}

std::optional<std::size_t> TextBuffer::line_numbered(int number) const {
  const auto found = std::ranges::find(numbers_, number);
  if (number <= 0 || found == numbers_.end()) return std::nullopt;
  return found - numbers_.begin();
}

}  // namespace warpstep::editing
