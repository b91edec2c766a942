#include "core/course/progress_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <cerrno>
#include <chrono>
#include <nlohmann/json.hpp>
#include <thread>

#include "live/os/descriptor.h"

namespace warpstep::course {
namespace {

using nlohmann::json;

constexpr std::uintmax_t max_file_size = 16 << 20;

/// Held on a file of its own, since the progress file is replaced at each save.
class Lock {
 public:
  explicit Lock(const std::filesystem::path& path) {
    std::error_code error;
    std::filesystem::create_directories(path.parent_path(), error);
    if (!error) file_ = Descriptor(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
    if (file_.get() < 0) {
      throw UserError(fmt::format("cannot write in {}: {}", path.parent_path().string(),
                                  error ? error.message() : std::generic_category().message(errno)));
    }
    // A window that is suspended must not hang this one. On a file system that has no locks, saving goes on without.
    for (int tries = 0; flock(file_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK; ++tries) {
      if (tries == 500) throw UserError("another Warpstep is holding " + path.string());
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
  }
  /// Closing is not enough, for a child that was forked meanwhile shares the lock.
  ~Lock() { flock(file_.get(), LOCK_UN); }
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;

 private:
  Descriptor file_;
};

/// JSON's strings are UTF-8, and a path need not be.
json path_to_json(const std::filesystem::path& path) {
  const json text = path.string();
  const bool is_text = text.dump(-1, ' ', false, json::error_handler_t::ignore) ==
                       text.dump(-1, ' ', false, json::error_handler_t::replace);
  return is_text ? text : json(std::vector<unsigned char>(path.native().begin(), path.native().end()));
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
  const Lock lock(std::filesystem::path(path_).replace_extension(".lock"));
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
