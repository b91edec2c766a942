#include "live/stepper/guard_faults.h"

#include <utility>

namespace warpstep::stepper {

GuardFaults::GuardOutcome GuardFaults::examine(const Halt& fault) {
  using protocol::GuardChange;
  // Each harmless access costs a fault. After this many since the last launch, a page that is touched stays open.
  constexpr int max_passes = 256;
  if (fault.number != SIGSEGV || fault.info.si_code != SEGV_ACCERR || std::exchange(expects_crash_, false)) return {};
  const auto address = reinterpret_cast<Address>(fault.info.si_addr);
  const auto claim = agent_.ask<protocol::Claim>(protocol::FindClaim{address});
  // Another thread's call may have opened the page since. The fault is the program's own if it comes again without
  // that.
  if (!claim.guarded)
    return {claim.lowerings != 0 && std::exchange(retried_at_[fault.thread], claim.lowerings) != claim.lowerings};
  EarlyAccess access{address,      AccessKind::read, claim.work,
                     claim.writes, claim.exclusive,  Tracee::registers(fault.thread).rip};
  expects_crash_ = access.fatal;
  if (access.fatal) return {true, access};

  // The signal does not say whether it was a read or a write, but only a write faults again on a readable page.
  GuardOutcome verdict{true};
  change(address, GuardChange::page_readable);
  verdict.interrupted_by = breakpoints_.step(fault.thread);
  if (verdict.interrupted_by && verdict.interrupted_by->number == SIGSEGV &&
      verdict.interrupted_by->info.si_addr == fault.info.si_addr) {
    access.access = AccessKind::write;
    change(address, GuardChange::page_open);
    verdict.interrupted_by = breakpoints_.step(fault.thread);
  }
  if (claim.work && (claim.writes || access.access == AccessKind::write)) {
    verdict.access = access;
    change(address, GuardChange::drop);
  } else if (!verdict.interrupted_by && ++passes_ <= max_passes) {
    change(address, GuardChange::page_closed);
  }
  return verdict;
}

}  // namespace warpstep::stepper
