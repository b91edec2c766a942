// Several `extern __shared__` arrays, which are one.
#include <fmt/format.h>

#include "core/diagnosis/causes.h"
#include "core/diagnosis/kernel/kernel_names.h"

namespace warpstep::diagnosis {

Finding explain_overlap(const Launch& launch, const Overlap& overlap) {
  return {.kind = "overlapping-arrays",
          .location = overlap.writer.location,
          .message = fmt::format(
              "`{0}` and `{1}` are the same memory: all `extern __shared__` arrays start at one address. So when {2} "
              "writes to `{1}`, it overwrites a value of `{0}`.",
              overlap.read_array, overlap.written_array, full_thread_name(launch, overlap.writer)),
          .fix = fmt::format("Declare only `{0}`, and let `{1}` start where it ends: `{2}* {1} = ({2}*)&{0}[count];`. "
                             "The launch's third argument must have room for both.",
                             overlap.read_array, overlap.written_array, overlap.written_element),
          .related = {{overlap.reader.location,
                       fmt::format("{} reads `{}` here, and gets the value of `{}`",
                                   thread_name(launch, overlap.reader), overlap.read_array, overlap.written_array)}}};
}

}  // namespace warpstep::diagnosis
