#include "simulator/warp.h"

namespace warpstep::simulator {

std::vector<DeviceLine> Warp::trace(const Op& op) const {
  constexpr std::size_t max_lines = 32;
  std::vector<DeviceLine> lines;
  const auto add = [&](const ptx::Instruction& instruction) {
    for (const ptx::Location location : {instruction.location, instruction.inlined_at}) {
      const auto file = block->kernel.module->files.find(location.file);
      if (file != block->kernel.module->files.end()) lines.push_back({file->second, location.line});
    }
  };
  add(*op.source);
  for (const Frame* at = frame; at->caller && lines.size() < max_lines; at = at->caller.get()) {
    add(*at->caller->routine->ops[at->call_pc].source);
  }
  return lines;
}

void Warp::end_launch(const Op& op, End end, std::string detail) const {
  block->outcome.end = end;
  block->outcome.detail = std::move(detail);
  block->outcome.trace = trace(op);
  throw LaunchEnded();
}

}  // namespace warpstep::simulator
