// `extern __shared__` arrays that are used as if each had bytes of its own.
#pragma once

#include <optional>

#include "core/simulator/observer.h"

namespace warpstep::checks {

/// Bytes may be handed from one name to another on purpose, to see them as another type or to use them again. So it
/// takes a store by one name, a store by another that has not read them, and then a load by the first.
class Overlaps {
 public:
  void start_block(simulator::BlockId block);
  /// For dynamic shared memory.
  void check(const simulator::WarpAccess& access);

  const std::optional<Overlap>& found() const { return found_; }

 private:
  struct Byte {
    const ptx::Variable* owner = nullptr;
    const ptx::Variable* ousted = nullptr;
    simulator::Site site = 0;  ///< Of the store that ousted it.
    std::uint32_t thread = 0;
  };

  std::vector<std::vector<Byte>> seats_;
  std::optional<Overlap> found_;
};

}  // namespace warpstep::checks
