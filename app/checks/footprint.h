// Which bytes of which allocations a piece of work read and wrote.
#pragma once

#include <map>
#include <memory>

#include "simulator/observer.h"

namespace warpstep::checks {

/// In order of address, and not touching each other.
using Runs = std::vector<AddressRange>;

/// The first address that both hold.
std::optional<Address> first_overlap(const Runs& left, const Runs& right);

/// What was done with one allocation.
struct Usage {
  RegionId region = 0;
  Runs reads;
  Runs writes;
  Runs updates;             ///< By atomic operations, which do not conflict with each other.
  bool has_signal = false;  ///< A volatile or atomic store, which someone may be polling.
};

class Footprint : public simulator::Observer {
 public:
  void on_access(const simulator::WarpAccess& access) override;

  std::vector<Usage> usages() const;
  std::vector<Coverage> coverage() const;

 private:
  /// A bit for each byte, in pages that are made when they are first touched.
  class Bitmap {
   public:
    void set(std::uint64_t offset, std::uint64_t size);
    void add(const Bitmap& other);
    Runs runs(Address base) const;

   private:
    using Page = std::array<std::uint64_t, 512>;
    std::vector<std::unique_ptr<Page>> pages_;
  };

  struct Bitmaps {
    Address base = 0;
    Bitmap reads;
    Bitmap writes;
    Bitmap updates;
    bool has_signal = false;
  };

  std::map<RegionId, Bitmaps> regions_;
};

}  // namespace warpstep::checks
