// The program's host heap, as the runtime has noted it down: see live/protocol/heap_log.h.
#pragma once

#include <deque>
#include <map>

#include "core/model/source.h"
#include "live/protocol/heap_log.h"
#include "live/stepper/page_cache.h"

namespace warpstep::stepper {

struct HeapBlock {
  /// With the address, it tells blocks apart that the program could be stopped between. Later ones have larger ones.
  std::uint64_t serial = 0;
  protocol::HeapRecord record;
  SourceLocation created;
  std::optional<SourceLocation> freed;

  AddressRange range() const { return {record.address, record.size}; }
};

class HeapBlocks {
 public:
  HeapBlocks(const Tracee& tracee, PageCache& memory) : tracee_(tracee), memory_(memory) {}

  void set_log(Address log);
  /// What the program does from now on is attributed to this line.
  void begin_line(SourceLocation location);
  /// Takes in the records that the log has gained, which must be done before it is full.
  void catch_up();

  /// A live block, or else the last that was freed there, if that is still known.
  std::optional<HeapBlock> containing(Address address);

 private:
  void read_log(std::uint64_t written);
  void apply(const protocol::HeapRecord& record);
  const HeapBlock* in_log(Address address) const;
  std::optional<HeapBlock> in_table(Address address);
  SourceLocation line_at(protocol::LineCount count) const;

  const Tracee& tracee_;
  PageCache& memory_;
  Address log_ = 0;
  protocol::HeapTable table_;
  std::vector<SourceLocation> lines_{1};  ///< By LineCount.
  std::uint64_t read_ = 0;
  std::map<Address, HeapBlock> blocks_;
  std::deque<Address> freed_;
};

}  // namespace warpstep::stepper
