#include "live/recorder/reachability.h"

#include <map>

namespace warpstep::recorder {

std::set<RegionId> find_reachable(std::span<const Region* const> regions, const std::vector<Address>& extra_roots,
                                  bool& is_complete) {
  std::map<Address, const Region*> blocks;
  std::vector<const Region*> queue;
  std::set<RegionId> reached;
  for (const Region* region : regions) {
    if (region->is_variable) {
      queue.push_back(region);
    } else if (region->life != Life::freed) {
      blocks[region->range.begin] = region;
    }
  }
  const auto reach = [&](Address address) {
    const auto after = blocks.upper_bound(address);
    if (after == blocks.begin()) return;
    const Region* block = std::prev(after)->second;
    if (address <= block->range.end() && reached.insert(block->id).second) queue.push_back(block);
  };
  for (const Address root : extra_roots) reach(root);
  while (!queue.empty()) {
    const Region& region = *queue.back();
    queue.pop_back();
    const Type& element = region.type->innermost();
    const bool may_hold_pointers = &element == &byte_type() || !element.is_number() ||
                                   (element.size == sizeof(Address) && element.kind != TypeKind::floating);
    if (!may_hold_pointers) continue;
    const std::uint64_t held = region.contents ? region.contents->host_size() : 0;
    if (held < region.range.size && element.holds_pointers()) is_complete = false;
    const std::uint64_t scanned = element.holds_pointers() ? held : std::min(held, Contents::page_size);
    for (std::uint64_t offset = 0; offset + sizeof(Address) <= scanned; offset += sizeof(Address)) {
      reach(region.contents->read_bits(offset, sizeof(Address)).value_or(0));
    }
  }
  return reached;
}

}  // namespace warpstep::recorder
