// Catches the host touching managed or pinned memory while work on it is in flight, by taking away its pages.
//
// The fault goes to the stepper, which asks for the claim on that address and then records the access or lets it
// through. So a missing synchronisation is found from the order of events, however long the kernel really took.
// The guard must be down whenever CUDA works: the driver applies the host's page protection to the GPU as well.
#pragma once

#include <array>
#include <atomic>
#include <vector>

#include "preload/runtime/allocations.h"
#include "preload/runtime/streams.h"

namespace warpstep::runtime {

class Guard {
 public:
  Guard(Allocations& allocations, const Streams& streams) : allocations_(allocations), streams_(streams) {}

  /// New work is in flight. Under `exclusive` access, a launch claims all managed memory; otherwise what it uses.
  void arm(bool exclusive);
  /// For good: nobody is left to answer the stepper about a fault.
  void retire();
  /// False when that access to `range` is sure to meet no closed page. It takes no lock.
  bool may_refuse(AddressRange range, AccessKind access) const;

  protocol::Claim find_claim(Address address);
  /// A guarded byte of `range` where that access by the host would conflict with work in flight.
  std::optional<Address> first_claimed(AddressRange range, AccessKind access);
  void change(const protocol::ChangeGuard& request);

  /// Keeps the guard down while it lives.
  class Lowered {
   public:
    explicit Lowered(Guard& guard);
    ~Lowered();
    Lowered(const Lowered&) = delete;
    Lowered& operator=(const Lowered&) = delete;

   private:
    Guard& guard_;
  };

 private:
  struct Published {
    std::atomic<Address> begin;
    std::atomic<Address> end;
    std::atomic<bool> is_readable;
  };

  void close(AddressRange pages, bool is_readable);
  bool is_closed(Address address) const;
  void raise();
  void lower();

  Allocations& allocations_;
  const Streams& streams_;
  std::vector<AddressRange> closed_;
  int lowered_ = 0;
  /// `closed_` again, for those who cannot lock. The last stands for all that do not fit.
  std::array<Published, 32> published_;
  std::atomic<std::size_t> published_count_ = 0;
  std::uint64_t lowerings_ = 0;
  bool is_retired_ = false;
  bool armed_ = false;
  bool exclusive_ = false;
};

}  // namespace warpstep::runtime
