#include "core/course/progress_file.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "core/text/encoding.h"

namespace warpstep::course {
namespace {

using nlohmann::json;

constexpr std::uintmax_t max_file_size = 16 << 20;

/// JSON's strings are UTF-8, and a path need not be.
json path_to_json(const std::filesystem::path& path) {
  const std::string& bytes = path.native();
  return text::as_utf8(bytes) == bytes ? json(bytes) : json(std::vector<unsigned char>(bytes.begin(), bytes.end()));
}

std::filesystem::path path_from_json(const json& value) {
  if (value.is_string()) return value.get<std::string>();
  const auto bytes = value.get<std::vector<unsigned char>>();
  return std::string(bytes.begin(), bytes.end());
}

std::string to_text(const ProgressData& data) {
  json top = {{"format", progress_format}, {"lessons", json::object()},       {"trusted", json::array()},
              {"recent", json::array()},   {"tour_seen", data.has_seen_tour}, {"reset_at", data.reset_at}};
  for (const auto& [key, lesson] : data.lessons) {
    top["lessons"][key] = {{"finished", lesson.finished},
                           {"hints_shown", lesson.hints_shown},
                           {"solution_seen", lesson.has_seen_solution},
                           {"passed", lesson.has_passed}};
  }
  if (const auto& mark = data.bookmark)
    top["bookmark"] = {{"lesson", mark->lesson}, {"program", mark->program}, {"step", mark->step}};
  for (const std::filesystem::path& folder : data.trusted) top["trusted"].push_back(path_to_json(folder));
  for (const RecentFolder& recent : data.recent)
    top["recent"].push_back({{"folder", path_to_json(recent.folder)}, {"title", recent.title}});
  return top.dump(2, ' ', false, json::error_handler_t::replace) + "\n";
}

/// Throws json::exception.
ProgressData from_json(const json& top) {
  ProgressData data{.has_seen_tour = top.at("tour_seen").get<bool>(),
                    .reset_at = top.at("reset_at").get<std::int64_t>()};
  for (const auto& [key, lesson] : top.at("lessons").get_ref<const json::object_t&>()) {
    data.lessons[key] = {lesson.at("finished").get<std::set<std::string>>(),
                         std::max(0, lesson.at("hints_shown").get<int>()), lesson.at("solution_seen").get<bool>(),
                         lesson.at("passed").get<bool>()};
  }
  if (const auto mark = top.find("bookmark"); mark != top.end()) {
    data.bookmark = {mark->at("lesson").get<std::string>(), mark->at("program").get<std::string>(),
                     mark->at("step").get<std::size_t>()};
  }
  for (const json& folder : top.at("trusted").get_ref<const json::array_t&>())
    data.trusted.insert(path_from_json(folder));
  for (const json& recent : top.at("recent").get_ref<const json::array_t&>())
    data.recent.push_back({path_from_json(recent.at("folder")), recent.at("title").get<std::string>()});
  return data;
}

}  // namespace

std::optional<ProgressData> ProgressFile::load() const {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path_, error);
  if (error == std::errc::no_such_file_or_directory || error == std::errc::not_a_directory) return ProgressData();
  if (error) throw UserError(fmt::format("cannot read {}: {}", path_.string(), error.message()));
  if (size > max_file_size) return std::nullopt;
  try {
    const json top = json::parse(read_file(path_));
    const auto format = top.at("format").get<std::int64_t>();
    if (format > progress_format) {
      throw NewerProgress(fmt::format("`{}` is from a newer Warpstep (format {}; this one reads {})", path_.string(),
                                      format, progress_format));
    }
    return format == progress_format ? std::optional(from_json(top)) : std::nullopt;
  } catch (const json::exception&) {
    return std::nullopt;
  }
}

ProgressData ProgressFile::read() {
  // The file is only ever replaced whole, so reading needs no lock.
  const std::optional<ProgressData> data = load();
  return data ? last_ = *data : update([](ProgressData&) {});
}

ProgressData ProgressFile::update(const std::function<void(ProgressData&)>& change) {
  // The lock has a file of its own, since this one is replaced. Where there are no locks, saving goes on without.
  const std::filesystem::path lock_file = std::filesystem::path(path_).replace_extension(".lock");
  make_folders(path_.parent_path());
  const FileLock lock = FileLock::on_file(lock_file, std::chrono::seconds(5));
  if (lock.state() == FileLock::State::busy) throw UserError("another Warpstep is holding " + lock_file.string());
  const std::optional<ProgressData> found = load();
  if (!found) {
    const std::filesystem::path aside = unused_name("damaged");
    std::error_code error;
    std::filesystem::rename(path_, aside, error);
    if (error) throw UserError(fmt::format("{} is damaged, and cannot be moved: {}", path_.string(), error.message()));
    tell_(fmt::format("The file of your progress was damaged, and is set aside as `{}`. {}", aside.string(),
                      last_ == ProgressData() ? "Progress starts afresh." : "What this window knew takes its place."));
  }
  ProgressData data = found.value_or(last_);
  change(data);
  if (data != found) replace_file(path_, to_text(data));
  return last_ = data;
}

std::filesystem::path ProgressFile::unused_name(const char* kind) const {
  for (int number = 1;; ++number) {
    std::filesystem::path name = path_.parent_path() / fmt::format("progress.{}-{}.json", kind, number);
    std::error_code ignored;
    if (!std::filesystem::exists(name, ignored)) return name;
  }
}

std::filesystem::path ProgressFile::back_up(const ProgressData& data) const {
  std::filesystem::path name = unused_name("backup");
  replace_file(name, to_text(data));
  return name;
}

}  // namespace warpstep::course
