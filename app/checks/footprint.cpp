#include "checks/footprint.h"

namespace warpstep::checks {

void Footprint::on_access(const simulator::WarpAccess& access) {
  const simulator::Buffer& buffer = access.buffer;
  if (buffer.shadow == nullptr) return;
  const bool writes = access.kind == AccessKind::write;
  (writes ? written_ : read_).insert(buffer.id);
  const std::uint8_t flags = writes ? shadow::written | shadow::kernel_wrote : shadow::kernel_read;
  simulator::for_each_lane(access.lanes, [&, size = access.size](std::uint32_t lane) {
    std::uint8_t* cell = buffer.shadow + (access.addresses[lane] - buffer.range.begin);
    for (std::uint32_t i = 0; i < size; ++i) cell[i] |= flags;
  });
}

}  // namespace warpstep::checks
