// What Warpstep has to say about a program. One record feeds the window, the terminal and the JSON report.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/call.h"
#include "core/model/source.h"

namespace warpstep {

enum class Severity : std::uint8_t { error, warning, note };

constexpr std::string_view name_of(Severity severity) {
  return severity == Severity::error ? "error" : severity == Severity::warning ? "warning" : "note";
}

constexpr auto finding_kinds = std::to_array<std::string_view>({"bad-copy",
                                                                "bad-fill",
                                                                "bad-format",
                                                                "barrier-divergence",
                                                                "crash",
                                                                "cuda-error",
                                                                "data-race",
                                                                "device-reads-host-memory",
                                                                "host-reads-device-memory",
                                                                "invalid-free",
                                                                "invalid-launch",
                                                                "kernel-fault",
                                                                "leak",
                                                                "misaligned-access",
                                                                "missing-sync",
                                                                "out-of-bounds",
                                                                "overlapping-arrays",
                                                                "size-overflow",
                                                                "symbol-misuse",
                                                                "unchecked-launch",
                                                                "uninitialized-pointer",
                                                                "uninitialized-read",
                                                                "unprocessed-tail",
                                                                "use-after-free"});

using FindingKind = std::string;
inline std::string_view name_of(const FindingKind& kind) { return kind; }

struct Related {
  SourceLocation location;
  std::string note;
  std::size_t step = 0;  ///< The first step at which it is true, if that is after the finding's.
};

/// Bytes of a region that a finding is about. They may lie outside it, as those of an access past the end do.
struct MarkedBytes {
  RegionId region = 0;
  std::int64_t offset = 0;
  std::uint64_t size = 0;
};

using FindingId = std::tuple<std::size_t, SourceLocation, std::string>;

/// Text may put code between backticks.
struct Finding {
  std::string kind;  ///< One of `finding_kinds`.
  Severity severity = Severity::error;
  SourceLocation location;
  std::string message;
  std::string fix;
  std::vector<Related> related;  ///< The cause first, then the consequences.
  std::size_t step = 0;          ///< The first step at which it can be seen.
  std::vector<RegionId> regions;
  std::vector<MarkedBytes> cells;

  /// The same for as long as the run goes on, although the list of findings is sorted anew as it grows.
  FindingId identity() const { return {step, location, message}; }
  bool is_about_freed_memory() const { return kind == "use-after-free" || kind == "invalid-free"; }
};

}  // namespace warpstep
