// Ties a lesson's prose to the steps of a run.
#include <algorithm>

#include "core/course/lesson.h"

namespace warpstep::course {
namespace {

bool matches(const Note& note, const Sources& sources, const Step& step) {
  return note.kind == step.kind && sources.line_text(step.location).find(note.at) != std::string_view::npos;
}

}  // namespace

std::vector<const Note*> place_notes(const Variant& variant, const Sources& sources,
                                     std::span<const std::shared_ptr<const Step>> steps) {
  std::vector<const Note*> placed(steps.size());
  for (const Note& note : variant.notes) {
    for (std::size_t i = 0, visits = 0; i < steps.size() && std::cmp_less(visits, note.visit); ++i) {
      if (matches(note, sources, *steps[i]) && std::cmp_equal(++visits, note.visit) && placed[i] == nullptr)
        placed[i] = &note;
    }
  }
  return placed;
}

const Note* note_at(const Variant& variant, const Sources& sources,
                    std::span<const std::shared_ptr<const Step>> steps) {
  // Most steps match no note, and that is quick to see.
  const auto may_match = [&](const Note& note) { return matches(note, sources, *steps.back()); };
  return std::ranges::any_of(variant.notes, may_match) ? place_notes(variant, sources, steps).back() : nullptr;
}

}  // namespace warpstep::course
