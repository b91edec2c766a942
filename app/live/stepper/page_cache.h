// Small reads of the stopped program's memory. A system call for each variable would be most of a step's time.
#pragma once

#include <map>

#include "core/model/contents.h"
#include "live/stepper/tracee.h"

namespace warpstep::stepper {

class PageCache {
 public:
  explicit PageCache(const Tracee& tracee) : tracee_(tracee) {}

  /// Call when the program has run.
  void clear() { pages_.clear(); }

  /// As Tracee::read. More than a page is not kept.
  std::size_t read(Address address, std::span<std::uint8_t> out);
  std::optional<std::uint64_t> read_word(Address address);

 private:
  const Tracee& tracee_;
  std::map<Address, Bytes> pages_;  ///< One that cannot be read is empty.
};

}  // namespace warpstep::stepper
