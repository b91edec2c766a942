// Which bytes a launch read and wrote.
#pragma once

#include <set>

#include "simulator/memory.h"

namespace warpstep::checks {

/// The flags in Buffer::shadow.
namespace shadow {
constexpr std::uint8_t written = 1;       ///< Ever, by anyone.
constexpr std::uint8_t kernel_wrote = 2;  ///< These two are for the owner to clear, once the host has waited.
constexpr std::uint8_t kernel_read = 4;
}  // namespace shadow

class Footprint : public simulator::Observer {
 public:
  void on_access(const simulator::WarpAccess& access) override;

  const std::set<RegionId>& read() const { return read_; }
  const std::set<RegionId>& written() const { return written_; }

 private:
  std::set<RegionId> read_;
  std::set<RegionId> written_;
};

}  // namespace warpstep::checks
