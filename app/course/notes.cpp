#include "course/notes.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace warpstep::course {

std::vector<const Note*> place_notes(const Variant& variant, const Sources& sources, const Steps& steps) {
  std::vector<const Note*> placed(steps.size());
  std::vector<int> visits(variant.notes.size());
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const std::string_view line = sources.line_text(steps[i]->location);
    for (std::size_t n = 0; n < variant.notes.size(); ++n) {
      const Note& note = variant.notes[n];
      if (note.kind != steps[i]->kind || line.find(note.at) == std::string_view::npos) continue;
      if (++visits[n] == note.visit && placed[i] == nullptr) placed[i] = &note;
    }
  }
  return placed;
}

std::vector<std::string> check_variant(const Lesson& lesson, const Variant& variant, const Sources& sources,
                                       const Steps& steps, const std::vector<Finding>& findings) {
  std::vector<std::string> problems;
  const auto report = [&](int line, const std::string& problem) {
    problems.push_back(fmt::format("{}:{}: {}", lesson.file.string(), line, problem));
  };

  std::vector<std::string> kinds;
  for (const Finding& finding : findings) {
    if (finding.severity != Severity::note) kinds.push_back(finding.kind);
  }
  if (kinds != variant.findings) {
    report(variant.line, fmt::format("`{}` should give the findings [{}], but gives [{}]", variant.id,
                                     fmt::join(variant.findings, ", "), fmt::join(kinds, ", ")));
  }
  const Step& last = *steps.back();
  if (last.kind == StepKind::stopped)
    report(variant.line, fmt::format("`{}` was stopped: {}", variant.id, last.stop_reason));
  if (variant.findings.empty() && last.exit_code != 0)
    report(variant.line, fmt::format("`{}` ends with status {}", variant.id, last.exit_code));

  const std::vector<const Note*> placed = place_notes(variant, sources, steps);
  for (const Note& note : variant.notes) {
    if (std::ranges::count(placed, &note) != 0) continue;
    const bool is_in_source = std::ranges::any_of(
        sources.files, [&](const SourceFile& file) { return file.text.find(note.at) != std::string::npos; });
    report(note.line, is_in_source ? "this note is never shown: no step matches it, or an earlier note has that step"
                                   : fmt::format("`{}` is not in {}", note.at, variant.source.filename().string()));
  }
  return problems;
}

}  // namespace warpstep::course
