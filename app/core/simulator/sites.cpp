#include "core/simulator/sites.h"

#include <algorithm>

namespace warpstep::simulator {

Dim3 index_in(Dim3 shape, std::uint64_t number) {
  return {static_cast<std::uint32_t>(number % shape.x), static_cast<std::uint32_t>(number / shape.x % shape.y),
          static_cast<std::uint32_t>(number / shape.x / shape.y)};
}

CallPath& Sites::follow(CallPath& from, const Op& call, const Routine& callee) {
  CallPath*& known = from.callees[{call.pc, &callee}];
  for (CallPath* outer = &from; known == nullptr && outer != nullptr; outer = outer->caller) {
    if (outer->routine == &callee) known = outer;
  }
  if (known == nullptr) {
    const Site first = paths_.back().first + paths_.back().routine->ops.size();
    known = &paths_.emplace_back(CallPath{&callee, &from, call.pc, first, from.is_trusted || call.is_trusted()});
  }
  return *known;
}

const CallPath& Sites::path_of(Site site) const {
  return *std::prev(std::ranges::upper_bound(paths_, site, {}, &CallPath::first));
}

const Op& Sites::op_at(Site site) const {
  const CallPath& path = path_of(site);
  return path.routine->ops[site - path.first];
}

ThreadAt Sites::describe(Site site, std::uint64_t block, std::uint32_t thread) const {
  constexpr std::size_t max_lines = 64;
  ThreadAt at{index_in(grid_, block), index_in(block_, thread)};
  const auto add = [&](const Op& op) {
    for (const ptx::Location location : {op.source->location, op.source->inlined_at}) {
      const auto file = kernel_.module->files.find(location.file);
      if (file != kernel_.module->files.end()) at.trace.push_back({file->second, location.line});
    }
  };
  add(op_at(site));
  for (const CallPath* path = &path_of(site); path->caller != nullptr && at.trace.size() < max_lines;
       path = path->caller) {
    add(path->caller->routine->ops[path->call_pc]);
  }
  return at;
}

}  // namespace warpstep::simulator
