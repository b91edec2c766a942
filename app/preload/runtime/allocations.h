// The program's live CUDA allocations, and which of their bytes were written.
#pragma once

#include <map>
#include <mutex>
#include <set>

#include "live/os/zeroed.h"
#include "live/protocol/protocol.h"

namespace warpstep::runtime {

inline Address address_of(const void* pointer) { return reinterpret_cast<Address>(pointer); }
inline std::uint8_t* pointer_to(Address address) { return reinterpret_cast<std::uint8_t*>(address); }

struct Allocation : protocol::Allocation {
  ZeroedBytes storage;  ///< The simulator's device memory. Other memory is at its address.
  ZeroedBytes shadow;   ///< As in simulator::Buffer.
  /// Managed memory holds `block_fill` until the first launch, which shows what the host has set. It then gets the
  /// zeros that hardware would have given.
  bool filled = false;
  bool all_written = false;  ///< Something that cannot be followed may have written it.
  /// The host writes managed memory unseen, so its shadow is exact only for the launch that removes the fill.
  bool just_unfilled = false;
  bool is_registered = false;  ///< The program's own memory, pinned by cudaHostRegister.

  bool is_shadow_exact() const { return !all_written && (space != Space::managed || just_unfilled); }

  std::uint64_t offset_of(Address address) const { return address - range.begin; }
  /// Where the host finds the byte at `address`. Not for a GPU's device memory.
  std::uint8_t* host_bytes(Address address) const {
    return storage ? storage.get() + offset_of(address) : pointer_to(address);
  }
  void remove_fill();
  void mark_written(Address address, std::uint64_t bytes) const;
  /// What was never written at `from` stays so in the copy. `source` is null for ordinary host memory.
  void mark_copied(Address address, std::uint64_t bytes, const Allocation* source, Address from) const;
  WrittenMask written_mask(std::uint64_t bytes) const;
};

/// The calling thread holds the runtime's call lock. The agent thread does not, so it holds `mutex` instead, and
/// whoever adds or removes an allocation holds both.
class Allocations {
 public:
  Allocation& add(Space space, AddressRange range, std::string symbol = {}, ZeroedBytes storage = {});
  void remove(Address begin);

  Allocation* containing(Address address);
  Allocation* find(RegionId id);
  auto begin() { return by_address_.begin(); }
  auto end() { return by_address_.end(); }

  /// Hardware does not fault inside a chunk that holds or held an allocation.
  bool is_near_allocation(Address address) const { return chunks_.contains(address / mapping_chunk_size); }
  std::vector<Address> mapped_chunks() const { return {chunks_.begin(), chunks_.end()}; }

  std::recursive_mutex mutex;

 private:
  std::map<Address, Allocation> by_address_;
  std::map<RegionId, Allocation*> by_id_;
  std::set<std::uint64_t> chunks_;
  RegionId next_id_ = 1;
};

}  // namespace warpstep::runtime
