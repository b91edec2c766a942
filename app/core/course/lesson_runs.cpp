#include "core/course/lesson_runs.h"

#include <fmt/format.h>

#include "core/base/files.h"
#include "core/text/encoding.h"

namespace warpstep::course {

std::string name_of(const Lesson& lesson, const LessonRun& run) {
  if (!run.variant) return lesson.id + " (starter)";
  std::string name = lesson.id + "/" + lesson.variants[*run.variant].id;
  for (const auto& [parameter, value] : run.values) name += fmt::format(" {}={}", parameter, value);
  return name;
}

std::vector<LessonRun> runs_of(const Lesson& lesson) {
  constexpr std::size_t most_for_one_program = 1000;
  std::vector<LessonRun> all;
  for (std::size_t variant = 0; variant < lesson.variants.size(); ++variant) {
    const std::string text = text::read(lesson.variants[variant].source);
    std::vector<LessonRun> runs = {{variant}};
    for (const Parameter& parameter : lesson.parameters) {
      const std::optional<std::int64_t> usual = parameter_value(text, parameter.name);
      for (std::size_t i = 0, count = usual ? runs.size() : 0; i < count; ++i) {
        for (const std::int64_t value : parameter.values) {
          if (value != usual) runs.emplace_back(LessonRun(runs[i])).values[parameter.name] = value;
        }
      }
      if (runs.size() > most_for_one_program) {
        throw UserError(fmt::format("{}:{}: the sliders have over {} combinations, and each needs a run of its own.",
                                    lesson.file.string(), parameter.line, most_for_one_program));
      }
    }
    all.insert(all.end(), runs.begin(), runs.end());
  }
  if (lesson.exercise) all.emplace_back();
  return all;
}

void apply_values(const SliderValues& values, const Lesson& lesson, const std::filesystem::path& folder,
                  BuildRequest& build) {
  std::string text = text::read(build.sources[0]);
  for (const auto& [parameter, value] : values) text = with_parameter(std::move(text), parameter, value);
  // The copy must still find the headers that lie beside its original.
  build.flags.push_back("-I" + std::filesystem::absolute(lesson.file).parent_path().string());
  build.sources[0] = folder / build.sources[0].filename();
  write_file(build.sources[0], text);
}

}  // namespace warpstep::course
