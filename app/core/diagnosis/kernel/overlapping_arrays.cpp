// Several `extern __shared__` arrays, which are one.
#include <fmt/format.h>

#include "core/diagnosis/kernel/kernel_names.h"

namespace warpstep::diagnosis {

Finding explain_overlapping_arrays(const Evidence& /*evidence*/, const Launch& launch, const Observation& seen) {
  const std::string& read = seen.other_place.variable.name;
  const std::string& written = seen.place.variable.name;
  return {.message = fmt::format(
              "`{}` and `{}` are the same memory: all `extern __shared__` arrays start at one address.", read, written),
          .detail = fmt::format(" So when {} writes to `{}`, it overwrites a value of `{}`.",
                                full_thread_name(launch, seen.by), written, read),
          .fix = fmt::format("Declare only `{0}`, and let `{1}` start where it ends: `{2}* {1} = ({2}*)&{0}[count];`. "
                             "The launch's third argument must have room for both.",
                             read, written, seen.place.variable.element),
          .related = {{seen.other.location, fmt::format("{} reads `{}` here, and gets the value of `{}`",
                                                        thread_name(launch, seen.other), read, written)}}};
}

}  // namespace warpstep::diagnosis
