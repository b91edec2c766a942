// Numbers for the places in a running kernel, so that a check can keep one for each byte and spell out only a few.
#pragma once

#include <deque>
#include <map>

#include "core/simulator/kernel.h"

namespace warpstep::simulator {

/// An instruction together with the calls that led to it. The rounds of a recursion share their sites.
using Site = std::uint32_t;

/// A routine as reached by one chain of calls. Its sites are `first` plus the index of each operation.
struct CallPath {
  const Routine* routine = nullptr;
  CallPath* caller = nullptr;
  std::uint32_t call_pc = 0;
  Site first = 0;
  bool is_trusted = false;  ///< A call on the way is, as in `Author`.
  std::map<std::pair<std::uint32_t, const Routine*>, CallPath*> callees;
};

class Sites {
 public:
  Sites(const Kernel& kernel, Dim3 grid, Dim3 block)
      : kernel_(kernel), grid_(grid), block_(block), paths_{{&kernel.entry()}} {}

  CallPath& entry() { return paths_.front(); }
  CallPath& follow(CallPath& from, const Op& call, const Routine& callee);

  const CallPath& path_of(Site site) const;
  const Op& op_at(Site site) const;
  bool is_trusted(Site site) const { return op_at(site).is_trusted() || path_of(site).is_trusted; }
  /// Blocks and threads are numbered with x running fastest.
  ThreadAt describe(Site site, std::uint64_t block, std::uint32_t thread) const;

 private:
  const Kernel& kernel_;
  Dim3 grid_;
  Dim3 block_;
  std::deque<CallPath> paths_;
};

/// The nth point of `shape`.
Dim3 index_in(Dim3 shape, std::uint64_t number);
/// The other way round.
constexpr std::uint64_t number_of(Dim3 index, Dim3 shape) {
  return (std::uint64_t{index.z} * shape.y + index.y) * shape.x + index.x;
}

}  // namespace warpstep::simulator
