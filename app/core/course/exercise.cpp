#include "core/course/exercise.h"

#include <fmt/ranges.h>

#include <cctype>
#include <magic_enum/magic_enum.hpp>
#include <set>

#include "core/course/measures.h"
#include "core/course/table.h"
#include "core/model/finding.h"

namespace warpstep::course {
namespace {

constexpr std::size_t min_cases = 3;
constexpr std::int64_t max_cells = 1 << 20;

bool is_identifier(std::string_view name) {
  return !name.empty() && std::isdigit(static_cast<unsigned char>(name[0])) == 0 &&
         std::ranges::all_of(name, [](unsigned char byte) { return std::isalnum(byte) != 0 || byte == '_'; });
}

bool fits_int(std::int64_t number) { return std::in_range<int>(number); }

std::vector<Case> read_cases(const Table& table) {
  std::vector<Case> cases;
  for (const auto* entry : table.list<toml::table>("cases", "[{ n = 1 }, { n = 257 }, ...]")) {
    Case& numbers = cases.emplace_back();
    for (const auto& [name, value] : *entry) {
      if (!is_identifier(name.str())) table.fail(value, fmt::format("`{}` is not a C++ name", name.str()));
      if (!value.is_integer() || !fits_int(value.as_integer()->get()))
        table.fail(value, fmt::format("`{}` must be a whole number that fits an int", name.str()));
      numbers.emplace(name.str(), value.as_integer()->get());
    }
    if (!std::ranges::equal(numbers, cases[0], {}, &Case::value_type::first, &Case::value_type::first))
      table.fail(*entry, "every case must have the same names as the first");
  }
  if (cases.size() < min_cases) table.fail("cases", fmt::format("must list at least {} cases", min_cases));
  return cases;
}

void read_shape(const Table& table, const std::vector<Case>& cases, ExerciseBuffer& buffer) {
  for (const toml::node* side : table.list<toml::node>("shape", R"(["n"] or ["height", "width"])")) {
    buffer.shape.push_back(side->is_integer() ? std::to_string(side->as_integer()->get())
                                              : side->value_or(std::string()));
    if (!side->is_integer() && !cases[0].contains(buffer.shape.back()))
      table.fail("shape", fmt::format("has `{}`, which is not a name in `cases`", buffer.shape.back()));
  }
  if (buffer.shape.empty() || buffer.shape.size() > 2) table.fail("shape", "must list one side or two");
  for (const Case& numbers : cases) {
    const auto is_fit = [&](const std::string& side) {
      return side_of(side, numbers) > 0 && side_of(side, numbers) <= max_cells;
    };
    if (!std::ranges::all_of(buffer.shape, is_fit) || std::cmp_greater(buffer.count(numbers), max_cells))
      table.fail("shape", fmt::format("must give from 1 to {} cells in every case", max_cells));
  }
}

ExerciseBuffer read_buffer(const Table& table, const Exercise& exercise) {
  static const std::map<std::string, Element> elements = {
      {"byte", Element::byte},    {"int", Element::integer},  {"unsigned", Element::unsigned_integer},
      {"float", Element::single}, {"double", Element::twice},
  };
  static const std::map<std::string, Role> roles = {{"in", Role::in}, {"out", Role::out}, {"both", Role::both}};
  static const std::map<std::string, Space> spaces = {
      {"device", Space::device}, {"host", Space::heap}, {"managed", Space::managed}, {"pinned", Space::pinned}};
  ExerciseBuffer buffer{table.get<std::string>("name"), table.choose("type", elements, "float"),
                        table.choose("role", roles, "in"), table.choose("space", spaces, "device")};
  if (!is_identifier(buffer.name)) table.fail("name", "must be a C++ name");
  if (exercise.cases[0].contains(buffer.name) ||
      std::ranges::count(exercise.buffers, buffer.name, &ExerciseBuffer::name) != 0)
    table.fail("name", "is used twice");
  read_shape(table, exercise.cases, buffer);
  const auto range =
      table.has("range") ? table.values<std::int64_t>("range", "[1, 9]") : std::vector<std::int64_t>{1, 9};
  if (range.size() != 2 || range[0] > range[1] || !std::ranges::all_of(range, fits_int))
    table.fail("range", "must be the lowest and the highest whole number, such as [1, 9]");
  buffer.low = static_cast<int>(range[0]);
  buffer.high = static_cast<int>(range[1]);
  return buffer;
}

Limit read_limit(const Table& table) {
  std::map<std::string, std::string> names;
  for (const Measure& measure : measures()) names.emplace(measure.name, measure.name);
  if (table.has("at_most") == table.has("at_least")) table.fail("measure", "needs either `at_most` or `at_least`");
  const bool is_upper = table.has("at_most");
  return {table.choose("measure", names, ""), is_upper, table.get<double>(is_upper ? "at_most" : "at_least")};
}

}  // namespace

std::int64_t side_of(const std::string& side, const Case& numbers) {
  return numbers.contains(side) ? numbers.at(side) : std::stoll(side);
}

std::size_t ExerciseBuffer::count(const Case& numbers) const {
  std::size_t cells = 1;
  for (const std::string& side : shape) cells *= side_of(side, numbers);
  return cells;
}

Exercise read_exercise(const Table& document) {
  const Table table = document.table("exercise", {"task", "starter", "solution", "hints", "explanation", "call",
                                                  "cases", "forbid", "tolerance", "buffer", "limit"});
  Exercise exercise{.task = table.get<std::string>("task"),
                    .starter = table.file("starter"),
                    .solution = table.file("solution"),
                    .hints = table.values<std::string>("hints", R"(["A nudge.", "A plainer hint."])"),
                    .explanation = table.get<std::string>("explanation", ""),
                    .call = table.get<std::string>("call"),
                    .cases = read_cases(table),
                    .forbidden = table.values<std::string>("forbid", R"(["kind", ...])"),
                    .tolerance = table.get<double>("tolerance", 1e-5),
                    .starter_line = table.line_of("starter"),
                    .solution_line = table.line_of("solution")};
  std::set<std::string> finding_kinds;
  for (const FindingKind kind : magic_enum::enum_values<FindingKind>()) {
    if (kind != FindingKind::unknown) finding_kinds.insert(name_of(kind));
  }
  for (const std::string& kind : exercise.forbidden) {
    if (!finding_kinds.contains(kind))
      table.fail("forbid", fmt::format("has `{}`, which is no kind of finding. They are {}", kind,
                                       fmt::join(finding_kinds, ", ")));
  }
  for (const Table& buffer :
       table.tables("buffer", "[[exercise.buffer]]", {"name", "type", "role", "space", "shape", "range"}))
    exercise.buffers.push_back(read_buffer(buffer, exercise));
  if (std::ranges::all_of(exercise.buffers, [](const ExerciseBuffer& buffer) { return buffer.role == Role::in; }))
    table.fail("buffer", "must include one whose `role` is out or both, for the checker to compare");
  for (const Table& limit : table.tables("limit", "[[exercise.limit]]", {"measure", "at_most", "at_least"}))
    exercise.limits.push_back(read_limit(limit));
  return exercise;
}

}  // namespace warpstep::course
