// What a diagnosis may draw on, and the phrases that all diagnoses share.
#pragma once

#include <span>

#include "core/model/finding.h"
#include "core/syntax/line_reader.h"

namespace warpstep::diagnosis {

/// The run up to and including the step under examination.
struct Evidence {
  const Sources& sources;
  std::span<const std::shared_ptr<const Step>> steps;
  const DeviceInfo& device;

  const Step& now() const { return *steps.back(); }
  std::vector<PointerUse> uses_on(SourceLocation location) const {
    return read_pointer_uses(now(), sources.line_text(location));
  }

  /// "line 12", or "line 12 of util.h".
  std::string line(SourceLocation location) const;
  /// "device memory (from `cudaMalloc` on line 17)"
  std::string origin(const Region& region) const;
};

/// "device", "host heap"
std::string space_name(Space space);
/// "`d_in`", or "a block" when nothing ever named it.
std::string block_name(const Region& region);
/// "250 floats", "one `Board`", "12 bytes"
std::string holding(const Region& region);
/// "1 thread", "2,000 threads"
std::string counted(std::uint64_t count, const std::string& noun);

}  // namespace warpstep::diagnosis
