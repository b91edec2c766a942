// Live values in a lesson's prose: `{{n}}`, `{{d_out[3]}}`, `{{@threads}}`.
#pragma once

#include <span>

#include "core/course/lesson.h"

namespace warpstep::course {

/// A run up to and including a note's step.
struct RunMoment {
  const Sources& sources;
  std::span<const std::shared_ptr<const Step>> past;
  const DeviceInfo& device;
};

/// The note with its values filled in, in its question too. One that cannot be had becomes "?", and `problems` says
/// why.
Note fill_values(const Note& note, const RunMoment& moment, std::vector<std::string>* problems = nullptr);

/// The allocation or array that an expression such as `d_out` or `mat.data` names or points into; or null.
const Region* buffer_named(const Step& step, std::string_view expression);

/// Whether its prose needs a run that counts traffic.
bool quotes_traffic(const Variant& variant);

}  // namespace warpstep::course
