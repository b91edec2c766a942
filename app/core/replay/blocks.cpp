#include "core/replay/blocks.h"

#include <algorithm>

namespace warpstep::replay {
namespace {

constexpr std::uint64_t max_checkpoints = 32;
constexpr std::uint64_t checkpoint_budget = 256U << 20U;

std::uint64_t stride_for(const Replay& replay) {
  std::uint64_t bytes = 1;
  for (const CapturedBuffer& buffer : replay.capture().buffers) bytes += buffer.range.size;
  return replay.blocks() / std::clamp<std::uint64_t>(checkpoint_budget / bytes, 1, max_checkpoints) + 1;
}

}  // namespace

Blocks::Blocks(std::shared_ptr<const Replay> replay)
    : replay_(std::move(replay)), memory_(*replay_), stride_(stride_for(*replay_)), checkpoints_{{0, memory_.save()}} {}

Start Blocks::start_of(std::uint64_t block) const {
  const LaunchSetting& setting = replay_->capture().setting;
  if (setting.coupling == Coupling::all_blocks) return Start::with_all;
  if (block > setting.index.blocks) return Start::guessed;
  return setting.coupling == Coupling::none ? Start::alone : Start::after_earlier;
}

void Blocks::prepare(std::uint64_t block, const std::stop_token& stop) {
  auto nearest = std::prev(checkpoints_.upper_bound(block));
  memory_.restore(nearest->second);
  if (nearest->first == block) return;
  for (std::uint64_t done = nearest->first; done < block;) {
    const std::uint64_t next = std::min(block, (done / stride_ + 1) * stride_);
    memory_.run({.first_block = done, .end_block = next}, stop);
    checkpoints_[done = next] = memory_.save();
  }
  std::erase_if(checkpoints_, [&](const auto& kept) { return kept.first % stride_ != 0 && kept.first != block; });
}

bool Blocks::run(std::uint64_t first, std::uint64_t end, simulator::LaunchRequest request,
                 const std::stop_token& stop) {
  const Start start = start_of(first);
  prepare(start == Start::after_earlier ? first : 0, stop);
  if (start != Start::with_all) {
    request.first_block = first;
    request.end_block = end;
  }
  try {
    return memory_.run(std::move(request), stop).end == simulator::End::finished;
  } catch (const Enough&) {
    return false;
  }
}

}  // namespace warpstep::replay
