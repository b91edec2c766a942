// A table of numbers as spreadsheets, NumPy, pandas and `printf` write it.
#include <fmt/format.h>

#include <charconv>
#include <cmath>

#include "core/base/files.h"
#include "core/base/read_double.h"
#include "core/results/array_file.h"
#include "core/text/encoding.h"

namespace warpstep::results {
namespace {

constexpr std::string_view blanks = " \t\r";
constexpr std::size_t max_quoted = 24;

struct Row {
  std::size_t line = 0;
  std::string_view text;
};

std::string_view trimmed(std::string_view text, std::string_view unwanted = blanks) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(unwanted)));
  return text.substr(0, text.find_last_not_of(unwanted) + 1);
}

/// Without comments, and those that hold only separators.
std::vector<Row> rows_of(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  std::vector<Row> rows;
  for (std::size_t line = 1; !text.empty(); ++line) {
    const std::string_view row = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), row.size() + 1));
    const std::string_view content = trimmed(row, " \t\r,;|\"\x1A");
    if (!content.empty() && !trimmed(row).starts_with("# ")) rows.push_back({line, row});
  }
  return rows;
}

/// The last rows decide, since the first may be a title.
char separator_of(std::span<const Row> rows) {
  for (const char separator : {'\t', ';', '|', ','}) {
    const auto has_it = [&](const Row& row) {
      bool is_quoted = false;
      return std::ranges::any_of(trimmed(row.text),
                                 [&](char byte) { return !(is_quoted ^= byte == '"') && byte == separator; });
    };
    if (std::ranges::any_of(rows.last(std::min<std::size_t>(2, (rows.size() + 1) / 2)), has_it)) return separator;
  }
  return ' ';
}

/// A space stands for any run of blanks. A field is without its quotes.
std::vector<std::string_view> fields_in(std::string_view row, char separator) {
  if (separator == ' ') row = trimmed(row);
  std::vector<std::string_view> fields;
  bool is_quoted = false;
  for (std::size_t at = 0, start = 0; at <= row.size(); ++at) {
    is_quoted ^= at < row.size() && row[at] == '"';
    if (at < row.size() && (is_quoted || row[at] != separator)) continue;
    if (separator != ' ' || at != start) fields.push_back(trimmed(row.substr(start, at - start), " \t\r\""));
    start = at + 1;
  }
  return fields;
}

/// A comma is read as a decimal point.
std::optional<long double> number_in(std::string_view field) {
  if (field == "TRUE" || field == "True" || field == "true") return 1;
  if (field == "FALSE" || field == "False" || field == "false") return 0;
  std::string text(field.substr(field.starts_with('+') ? 1 : 0));
  if (text.starts_with("−")) text.replace(0, std::string_view("−").size(), "-");
  std::ranges::replace(text, ',', '.');
  const char* const end = text.data() + text.size();
  const auto is_all = [&](std::from_chars_result read) { return read.ec == std::errc() && read.ptr == end; };
  if (std::int64_t whole = 0; is_all(std::from_chars(text.data(), end, whole))) return whole;
  if (std::uint64_t whole = 0; is_all(std::from_chars(text.data(), end, whole))) return whole;
  double real = 0;
  return is_all(read_double(text.data(), end, real)) ? std::optional<long double>(real) : std::nullopt;
}

/// Whether the comma in "1,234" may separate thousands.
bool may_be_grouped(std::string_view field) {
  field = trimmed(field, "+-");
  const std::size_t comma = field.find(',');
  return comma >= 1 && comma <= 3 && field.size() == comma + 4 && field[0] != '0' &&
         field.find_first_not_of("0123456789,") == std::string_view::npos;
}

class Table {
 public:
  explicit Table(std::string_view text) : rows_(rows_of(text)), separator_(separator_of(rows_)) {
    const auto has_number = [&](const Row& row) {
      const std::vector<std::string_view> fields = fields_in(row.text, separator_);
      const auto numbers =
          std::ranges::count_if(fields, [](std::string_view field) { return number_in(field).has_value(); });
      // A title may have a number among its words.
      return separator_ == ' ' ? 2 * numbers >= std::ssize(fields) && number_in(fields.back()) : numbers != 0;
    };
    rows_.erase(rows_.begin(), std::ranges::find_if(rows_, has_number));
    if (rows_.empty()) throw UserError("has no numbers.");
    find_columns();
  }

  /// As pandas and R do by default, unless the count needs them as data.
  void drop_numbering(std::uint64_t count) {
    const std::uint64_t width = end_ - first_;
    for (const auto& [row, column] : {std::pair(0U, 0U), std::pair(1U, 0U), std::pair(0U, 1U), std::pair(1U, 1U)}) {
      if ((rows_.size() - row) * (width - column) != count) continue;
      const std::vector<std::string_view> top = fields_in(rows_[0].text, separator_);
      const auto across = [&](std::size_t i) { return field_at(top, first_ + column + i); };
      const auto down = [&](std::size_t i) { return field_at(fields_in(rows_[row + i].text, separator_), first_); };
      if ((row != 0 && !counts_up(width - column, across)) || (column != 0 && !counts_up(rows_.size() - row, down)))
        continue;
      rows_.erase(rows_.begin(), rows_.begin() + row);
      first_ += column;
      return;
    }
  }

  ArrayFile read() const {
    std::vector<std::optional<long double>> numbers;
    const Row* grouped = nullptr;
    bool has_decimal_comma = false;
    bool has_point = false;
    for (const Row& row : rows_) {
      const std::vector<std::string_view> fields = fields_in(row.text, separator_);
      // A long list may be wrapped.
      if (fields.size() < end_ && (&row != &rows_.back() || rows_.size() == 1))
        throw UserError(fmt::format("has {} field{} on line {}, where other lines have {}.", fields.size(),
                                    fields.size() == 1 ? "" : "s", row.line, end_));
      for (std::size_t i = first_; i < std::min(end_, fields.size()); ++i) {
        const std::string_view field = fields[i];
        numbers.push_back(number_in(field));
        if (!numbers.back() && !field.empty())
          refuse(row, field, "which is not a number. Save plain numbers, with no units and no separators of thousands");
        has_point |= field.find('.') != std::string_view::npos;
        if (field.find(',') == std::string_view::npos) continue;
        has_decimal_comma |= !may_be_grouped(field);
        if (grouped == nullptr) grouped = &row;
      }
    }
    if (grouped != nullptr && (has_point || !has_decimal_comma)) {
      const std::vector<std::string_view> fields = fields_in(grouped->text, separator_);
      refuse(
          *grouped,
          *std::find_if(fields.begin() + static_cast<std::ptrdiff_t>(first_), fields.end(),
                        [](std::string_view field) { return field.find(',') != std::string_view::npos; }),
          "where the comma may mark decimals or thousands. Save it with decimal points and no separators of thousands");
    }
    const std::uint64_t width = end_ - first_;
    return {as_series(numbers), width > 1 && rows_.size() > 1 && numbers.size() % width == 0 ? width : 0};
  }

 private:
  static std::string_view field_at(const std::vector<std::string_view>& fields, std::size_t index) {
    return index < fields.size() ? fields[index] : std::string_view();
  }

  [[noreturn]] static void refuse(const Row& row, std::string_view field, std::string_view why) {
    throw UserError(
        fmt::format("has \"{}\" on line {}, {}.", text::as_utf8(text::cut(field, max_quoted)), row.line, why));
  }

  static bool counts_up(std::size_t count, const auto& field) {
    const std::optional<long double> start = count == 0 ? std::nullopt : number_in(field(0));
    for (std::size_t i = 0; start && i < count; ++i) {
      if (number_in(field(i)) != *start + i) return false;
    }
    return start == 0 || start == 1;
  }

  /// Those with no number at all, at either side, are labels or margins.
  void find_columns() {
    for (const Row& row : rows_) {
      const std::vector<std::string_view> fields = fields_in(row.text, separator_);
      for (std::size_t i = 0; i < fields.size(); ++i) {
        if ((i >= first_ && i < end_) || !number_in(fields[i])) continue;
        first_ = std::min(first_, i);
        end_ = std::max(end_, i + 1);
      }
    }
  }

  /// Integers stay exact.
  static Series as_series(const std::vector<std::optional<long double>>& numbers) {
    const auto all_whole_in = [&](long double least, long double most) {
      return std::ranges::all_of(numbers, [&](const auto& number) {
        return !number || (*number == std::trunc(*number) && *number >= least && *number <= most);
      });
    };
    Series series{number_type(all_whole_in(INT64_MIN, INT64_MAX) ? TypeKind::signed_integer
                              : all_whole_in(0, UINT64_MAX)      ? TypeKind::unsigned_integer
                                                                 : TypeKind::floating,
                              8),
                  Bytes(numbers.size() * 8), std::vector<bool>(numbers.size(), true)};
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      if (numbers[i]) series.set(i, *numbers[i]);
    }
    return series;
  }

  std::vector<Row> rows_;
  char separator_;
  std::size_t first_ = SIZE_MAX;  ///< The columns of numbers.
  std::size_t end_ = 0;
};

}  // namespace

ArrayFile read_csv(std::string_view text, std::uint64_t count) {
  Table table(text);
  table.drop_numbering(count);
  return table.read();
}

}  // namespace warpstep::results
