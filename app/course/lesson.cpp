#include "course/lesson.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <algorithm>
#include <map>

#include "model/files.h"

namespace warpstep::course {
namespace {

namespace fs = std::filesystem;

constexpr const char* lesson_file = "lesson.toml";

/// A table whose every mistake is reported with its line.
class Table {
 public:
  Table(const fs::path& file, const toml::table& table, const std::vector<std::string_view>& keys)
      : file_(file), table_(table) {
    for (const auto& [key, value] : table) {
      if (std::ranges::count(keys, key.str()) == 0)
        fail(value, fmt::format("unknown key `{}`; the keys here are {}", key.str(), fmt::join(keys, ", ")));
    }
  }

  int line() const { return static_cast<int>(table_.source().begin.line); }

  [[noreturn]] void fail(const toml::node& node, const std::string& problem) const {
    throw UserError(fmt::format("{}:{}: {}", file_.string(), node.source().begin.line, problem));
  }
  [[noreturn]] void fail(std::string_view key, const std::string& problem) const {
    fail(table_.contains(key) ? *table_.get(key) : table_, fmt::format("`{}` {}", key, problem));
  }

  template <class T>
  T get(std::string_view key, const std::optional<T>& fallback = std::nullopt) const {
    const std::optional<T> value = table_.contains(key) ? table_[key].value<T>() : fallback;
    if (!value)
      fail(key, !table_.contains(key)    ? "is missing"
                : std::is_same_v<T, int> ? "must be a whole number"
                                         : "must be text in quotes");
    return *value;
  }

  template <class T>
  T choose(std::string_view key, const std::map<std::string, T>& choices, const std::string& fallback) const {
    const auto found = choices.find(get<std::string>(key, fallback));
    if (found != choices.end()) return found->second;
    std::string names;
    for (const auto& [name, value] : choices) names += (names.empty() ? "" : ", ") + name;
    fail(key, "must be one of " + names);
  }

  /// The items of a list, each a T.
  template <class T>
  std::vector<const T*> list(std::string_view key, const char* form) const {
    std::vector<const T*> items;
    if (!table_.contains(key)) return items;
    const toml::array* array = table_[key].as_array();
    if (array == nullptr) fail(key, fmt::format("must be written as {}", form));
    for (const toml::node& item : *array) {
      items.push_back(item.as<T>());
      if (items.back() == nullptr) fail(key, fmt::format("must be written as {}", form));
    }
    return items;
  }

 private:
  const fs::path& file_;
  const toml::table& table_;
};

Note read_note(const Table& table) {
  static const std::map<std::string, StepKind> kinds = {{"start", StepKind::start}, {"line", StepKind::line},
                                                        {"loop", StepKind::loop},   {"kernel", StepKind::kernel},
                                                        {"crash", StepKind::crash}, {"exit", StepKind::exit}};
  Note note{table.get<std::string>("at", ""), table.choose("step", kinds, "line"), table.get<int>("visit", 1),
            table.get<std::string>("text"), table.line()};
  if (note.at.empty() && note.kind == StepKind::line) table.fail("at", "is missing; a note needs `at` or `step`");
  if (note.visit < 1) table.fail("visit", "counts from 1");
  return note;
}

Variant read_variant(const fs::path& file, const Table& table) {
  static const std::map<std::string, Profile> profiles = {{"linux", Profile::standard}, {"windows", Profile::windows}};
  Variant variant{.id = table.get<std::string>("id"),
                  .label = table.get<std::string>("label"),
                  .source = file.parent_path() / table.get<std::string>("file"),
                  .profile = table.choose("profile", profiles, "linux"),
                  .line = table.line()};
  std::error_code ignored;
  if (!fs::is_regular_file(variant.source, ignored))
    table.fail("file", fmt::format("names {}, which does not exist", variant.source.string()));
  for (const auto* kind : table.list<toml::value<std::string>>("findings", R"(["kind", ...])"))
    variant.findings.push_back(kind->get());
  for (const auto* note : table.list<toml::table>("note", "[[program.note]]")) {
    variant.notes.push_back(read_note({file, *note, {"at", "step", "visit", "text"}}));
  }
  return variant;
}

toml::table parse(const fs::path& file) {
  try {
    return toml::parse(read_file(file));
  } catch (const toml::parse_error& error) {
    throw UserError(fmt::format("{}:{}: {}", file.string(), error.source().begin.line, error.description()));
  }
}

}  // namespace

std::size_t Lesson::find_variant(const std::string& variant_id) const {
  std::vector<std::string> ids;
  for (const Variant& variant : variants) {
    if (variant.id == variant_id) return ids.size();
    ids.push_back(variant.id);
  }
  throw UserError(fmt::format("the lesson {} has no program `{}`. It has: {}.", id, variant_id, fmt::join(ids, ", ")));
}

Lesson load_lesson(const fs::path& folder) {
  const fs::path file = folder / lesson_file;
  const toml::table document = parse(file);
  if (const int format = document["format"].value_or(0); format > lesson_format) {
    throw UserError(fmt::format("{}: this lesson is in format {}, and needs a newer Warpstep.", file.string(), format));
  }
  const Table table(file, document, {"format", "order", "title", "summary", "program"});
  if (table.get<int>("format") < 1) table.fail("format", fmt::format("must be {}", lesson_format));
  Lesson lesson{fs::absolute(file).lexically_normal().parent_path().filename(), file, table.get<int>("order", 0),
                table.get<std::string>("title"), table.get<std::string>("summary", "")};
  for (const auto* entry : table.list<toml::table>("program", "[[program]]")) {
    const Table program(file, *entry, {"id", "label", "file", "profile", "findings", "note"});
    Variant variant = read_variant(file, program);
    if (std::ranges::count(lesson.variants, variant.id, &Variant::id) != 0) program.fail("id", "is used twice");
    lesson.variants.push_back(std::move(variant));
  }
  if (lesson.variants.empty()) table.fail("program", "is missing; a lesson needs at least one [[program]]");
  return lesson;
}

std::vector<Lesson> load_lessons(const fs::path& folder) {
  std::error_code error;
  if (fs::exists(folder / lesson_file, error)) return {load_lesson(folder)};
  std::vector<Lesson> lessons;
  const fs::directory_iterator entries(folder, error);
  if (error) throw UserError(fmt::format("cannot read the folder {}: {}", folder.string(), error.message()));
  for (const fs::directory_entry& entry : entries) {
    if (fs::exists(entry.path() / lesson_file, error)) lessons.push_back(load_lesson(entry.path()));
  }
  if (lessons.empty())
    throw UserError(
        fmt::format("{} holds no lesson: neither it nor a folder in it has a {}.", folder.string(), lesson_file));
  std::ranges::sort(lessons, {}, [](const Lesson& lesson) { return std::tie(lesson.order, lesson.id); });
  return lessons;
}

}  // namespace warpstep::course
