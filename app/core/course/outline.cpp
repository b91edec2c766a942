#include "core/course/outline.h"

#include <algorithm>

namespace warpstep::course {
namespace {

Standing standing_in(const Lesson& lesson, const std::string& key, const ProgressData& data) {
  const auto found = data.lessons.find(key);
  if (found == data.lessons.end()) return Standing::fresh;
  const auto is_finished = [&](const Variant& variant) { return found->second.finished.contains(variant.id); };
  const bool is_passed = lesson.exercise ? found->second.has_passed : std::ranges::all_of(lesson.variants, is_finished);
  return is_passed ? Standing::passed : Standing::begun;
}

/// A lesson may have been changed since the bookmark was set.
bool has_program(const Lesson& lesson, const std::string& id) {
  return id.empty() ? lesson.exercise.has_value() : std::ranges::count(lesson.variants, id, &Variant::id) > 0;
}

std::optional<NextUp> find_next(const std::vector<Lesson>& lessons, const std::vector<Standing>& standings,
                                const Progress& progress, const ProgressData& data) {
  std::size_t from = 0;
  if (const std::optional<Bookmark>& mark = data.bookmark) {
    const auto marked =
        std::ranges::find_if(lessons, [&](const Lesson& lesson) { return progress.key_of(lesson) == mark->lesson; });
    if (marked != lessons.end()) {
      from = marked - lessons.begin();
      if (standings[from] != Standing::passed && has_program(*marked, mark->program)) return NextUp{from, {}, mark};
    } else if (const auto own = data.lessons.find(mark->lesson); own != data.lessons.end() && !own->second.has_passed) {
      // The bookmark's folder, if it is still known, is the latest.
      if (!data.recent.empty() && progress.key_of(data.recent[0].folder) == mark->lesson)
        return NextUp{0, data.recent[0], mark};
    }
  }
  for (std::size_t ahead = 0; ahead < lessons.size(); ++ahead) {
    const std::size_t index = (from + ahead) % lessons.size();
    if (standings[index] != Standing::passed) return NextUp{index};
  }
  return std::nullopt;
}

}  // namespace

Standing standing_of(const Lesson& lesson, const Progress& progress) {
  return standing_in(lesson, progress.key_of(lesson), progress.data());
}

Outline outline_of(const std::vector<Lesson>& lessons, const Progress& progress) {
  const ProgressData data = progress.data();
  Outline outline{.is_newcomer = data.lessons.empty()};
  for (std::size_t i = 0; i < lessons.size(); ++i) {
    outline.standings.push_back(standing_in(lessons[i], progress.key_of(lessons[i]), data));
    auto chapter = std::ranges::find(outline.chapters, lessons[i].chapter, &Chapter::name);
    if (chapter == outline.chapters.end()) chapter = outline.chapters.insert(chapter, {lessons[i].chapter});
    chapter->lessons.push_back(i);
    if (outline.standings[i] != Standing::passed) continue;
    ++chapter->passed;
    ++outline.passed;
  }
  for (Chapter& chapter : outline.chapters) {
    if (chapter.name.empty()) chapter.name = outline.chapters.size() == 1 ? "All lessons" : "Other lessons";
  }
  outline.next = find_next(lessons, outline.standings, progress, data);
  return outline;
}

std::vector<ProgramIndex> programs_that_provoke(const std::vector<Lesson>& lessons, const std::string& error_name) {
  const auto provokes = [&](const Variant& variant) {
    return std::ranges::any_of(variant.errors,
                               [&](const auto& names) { return std::ranges::count(names, error_name) > 0; });
  };
  std::vector<ProgramIndex> programs;
  for (std::size_t i = 0; i < lessons.size(); ++i) {
    const std::vector<Variant>& variants = lessons[i].variants;
    if (const auto found = std::ranges::find_if(variants, provokes); found != variants.end())
      programs.push_back({i, static_cast<std::size_t>(found - variants.begin())});
  }
  return programs;
}

}  // namespace warpstep::course
