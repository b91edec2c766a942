#include "core/course/lesson_check.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "core/course/lesson.h"
#include "core/error_codes/error_codes.h"
#include "core/syntax/lookalikes.h"
#include "core/text/encoding.h"

namespace warpstep::course {
namespace {

std::vector<std::string> check_outcome(const Variant& variant, const RunMoment& run,
                                       const std::vector<Finding>& findings) {
  std::vector<std::string> problems;
  std::vector<std::string> kinds;
  for (const Finding& finding : findings) {
    if (finding.severity != Severity::note) kinds.push_back(name_of(finding.kind));
  }
  if (kinds != variant.findings) {
    problems.push_back(fmt::format("should give the findings [{}], but gives [{}]", fmt::join(variant.findings, ", "),
                                   fmt::join(kinds, ", ")));
  }
  const Step& last = *run.past.back();
  if (last.kind == StepKind::stopped) problems.push_back("was stopped: " + last.stop_reason);
  if (variant.findings.empty() && last.exit_code != 0)
    problems.push_back(fmt::format("ends with status {}", last.exit_code));

  std::set<std::string> errors;
  for (const auto& step : run.past) {
    for (const Call& call : step->calls) {
      if (call.status != 0) errors.insert(error_codes::error_name(call.status));
    }
  }
  for (const std::vector<std::string>& names : variant.errors) {
    if (std::ranges::any_of(names, [&](const std::string& name) { return errors.contains(name); })) continue;
    problems.push_back(
        fmt::format("should provoke {}, but its calls return [{}]", fmt::join(names, " or "), fmt::join(errors, ", ")));
  }
  return problems;
}

std::vector<std::string> check_shown(const Note& note, const RunMoment& moment) {
  std::vector<std::string> problems;
  fill_values(note, moment, &problems);
  if (!note.buffer.empty() && buffer_named(*moment.past.back(), note.buffer) == nullptr)
    problems.push_back(fmt::format("no buffer is called `{}` at this note's step", note.buffer));
  const bool has_launch = std::ranges::any_of(moment.past, [](const auto& step) { return !step->launches.empty(); });
  if (!note.view.empty() && note.view != "streams" && !has_launch)
    problems.push_back(fmt::format("the {} view needs a launch, and none is made before this note's step", note.view));
  return problems;
}

std::string why_not_shown(const Note& note, const Variant& variant, const Sources& sources) {
  const auto lookalike = syntax::find_lookalike(note.at);
  const auto has_marker = [&](const SourceFile& file) { return file.text.find(note.at) != std::string::npos; };
  return std::ranges::any_of(sources.files, has_marker)
             ? "this note is never shown: no step matches it, or an earlier note has that step. A step is on the first "
               "line of a host statement; for a kernel, use `step = \"kernel\"`"
             : fmt::format("`{}` is not in {}{}", note.at, variant.source.filename().string(),
                           lookalike ? ". Its " + lookalike->problem : "");
}

}  // namespace

std::string problem_at(const Lesson& lesson, int line, const std::string& problem) {
  return fmt::format("{}:{}: {}", lesson.file.string(), line, problem);
}

std::vector<std::string> check_variant(const Lesson& lesson, const Variant& variant, const RunMoment& run,
                                       const std::vector<Finding>& findings) {
  std::vector<std::string> problems;
  for (const std::string& problem : check_outcome(variant, run, findings))
    problems.push_back(problem_at(lesson, variant.line, fmt::format("`{}` {}", variant.id, problem)));

  const std::vector<const Note*> placed = place_notes(variant, run.sources, run.past);
  for (const Note& note : variant.notes) {
    const auto at = std::ranges::find(placed, &note);
    for (const std::string& problem :
         at == placed.end() ? std::vector{why_not_shown(note, variant, run.sources)}
                            : check_shown(note, {run.sources, run.past.first(at - placed.begin() + 1), run.device}))
      problems.push_back(problem_at(lesson, note.line, problem));
  }
  return problems;
}

std::vector<std::string> check_parameters(const Lesson& lesson) {
  std::vector<std::string> problems;
  for (const Parameter& parameter : lesson.parameters) {
    const auto add = [&](const std::string& text) { problems.push_back(problem_at(lesson, parameter.line, text)); };
    bool is_used = false;
    for (const Variant& variant : lesson.variants) {
      const std::optional<std::int64_t> value = parameter_value(text::read(variant.source), parameter.name);
      is_used |= value.has_value();
      if (!value || std::ranges::count(parameter.values, *value) != 0) continue;
      add(fmt::format("`{}` is {} in {}, which is not among its `values`", parameter.name, *value,
                      variant.source.filename().string()));
    }
    if (!is_used) add(fmt::format("no program has `{0} = NUMBER;` or `#define {0} NUMBER`", parameter.name));
  }
  return problems;
}

}  // namespace warpstep::course
