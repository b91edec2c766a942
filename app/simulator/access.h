// From a warp's addresses to the bytes behind them.
#pragma once

#include "simulator/warp.h"

namespace warpstep::simulator {

/// The lanes of an access that fall in one buffer.
struct Part {
  Buffer buffer;
  LaneMask lanes = 0;
  Lanes<std::uint64_t> offsets;

  std::uint8_t* bytes(std::uint32_t lane) const { return buffer.bytes + offsets[lane]; }
};

/// One instruction's access, handed out a buffer at a time. Most have a single part.
class Access {
 public:
  /// At slot 0, plus the operation's offset, in the operation's state space.
  Access(Warp& warp, const Op& op, LaneMask lanes, std::uint32_t size, AccessKind kind);
  /// One lane's read at a generic address.
  Access(Warp& warp, const Op& op, std::uint32_t lane, DeviceAddress address, std::uint32_t size);

  /// False when no lane is left. Lanes that stray are reported, and end the launch where hardware would; otherwise
  /// they are in no part.
  bool next(Part& part);
  /// Tells the observers of a part that has been carried out.
  void announce(const Part& part, LaneMask unchanged = 0, bool also_reads = false) const;

 private:
  /// Reports and drops the lanes that leave it.
  void keep_within(const ptx::LocalArray& array);
  /// False when no buffer holds the lane's address.
  bool find(std::uint32_t lane, Buffer& buffer);
  bool find_shared(std::uint32_t lane, Buffer& buffer);
  bool find_in_heap(std::uint32_t lane, Buffer& buffer);
  /// `near` is the buffer that was meant, if that is known.
  void stray(std::uint32_t lane, StrayKind kind, const Buffer& near, bool fatal) const;

  Warp& warp_;
  const Op& op_;
  LaneMask left_;
  std::uint32_t size_;
  AccessKind kind_;
  Lanes<DeviceAddress> addresses_;
};

}  // namespace warpstep::simulator
