// The program's host heap, rebuilt from the runtime's log.
#pragma once

#include <deque>
#include <map>

#include "model/protocol.h"
#include "stepper/tracee.h"

namespace warpstep::stepper {

struct HeapBlock {
  std::uint64_t serial = 0;
  protocol::HeapRecord record;
  SourceLocation created;
  std::optional<SourceLocation> freed;

  AddressRange range() const { return {record.address, record.size}; }
};

class HeapBlocks {
 public:
  void set_log(Address log) { log_ = log; }
  /// Takes in the records written since the last call, and attributes them to `location`.
  void catch_up(const Tracee& tracee, SourceLocation location);

  /// A live block, or one of those freed lately whose address is not in use again. Null otherwise.
  const HeapBlock* containing(Address address) const;
  const std::map<Address, HeapBlock>& blocks() const { return blocks_; }

 private:
  void apply(const protocol::HeapRecord& record, SourceLocation location);

  Address log_ = 0;
  std::uint64_t read_ = 0;
  std::map<Address, HeapBlock> blocks_;
  std::deque<Address> freed_;
};

}  // namespace warpstep::stepper
