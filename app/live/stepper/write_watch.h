// Which parts of a large buffer the program has written, so that a step need not read the rest.
//
// The kernel keeps the account, by write protection that it lifts itself at the first write to a page. That takes
// Linux 6.7 and a system that allows userfaultfd. Elsewhere every part counts as written.
#pragma once

#include <map>
#include <vector>

#include "core/model/kernel_run.h"
#include "live/os/descriptor.h"
#include "live/stepper/tracee.h"

namespace warpstep::stepper {

class WriteWatch {
 public:
  /// `descriptor` is a userfaultfd in that process.
  void start(pid_t process, int descriptor);
  /// For good. A GPU's writes would not be noticed.
  void stop() { faults_ = Descriptor(); }

  /// For each `part_size` bytes of `range`, whether they may have changed since `owner` last asked.
  std::vector<bool> take(RegionId owner, AddressRange range, std::uint64_t part_size);

 private:
  /// Empty when they are not watched. Otherwise they are protected again.
  std::optional<std::vector<AddressRange>> take_written(AddressRange pages) const;
  void begin_watching(RegionId owner, AddressRange pages);

  Descriptor faults_;
  Descriptor page_map_;
  std::map<RegionId, AddressRange> watched_;  ///< No two overlap, since asking clears the account.
};

}  // namespace warpstep::stepper
