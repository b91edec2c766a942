#include "core/replay/survey.h"

#include <algorithm>
#include <chrono>

#include "core/base/gradually.h"
#include "core/model/kernel_run.h"

namespace warpstep::replay {
namespace {

constexpr std::uint64_t max_threads = 1U << 26U;
constexpr std::chrono::milliseconds progress_interval(150);

class Surveyor : public simulator::Observer {
 public:
  Surveyor(const Replay& replay, Survey& survey)
      : survey_(survey), shape_(replay.launch().shape), threads_(replay.threads_in_block()) {
    grow_gradually(survey.fates, std::min(replay.blocks(), max_threads / threads_) * threads_);
  }

  void on_block_start(simulator::BlockId block) override {
    if (block.number * threads_ < survey_.fates.size())
      std::fill_n(&survey_.fates[block.number * threads_], threads_, Fate::idle);
  }

  void on_access(const simulator::WarpAccess& access) override {
    if (access.buffer.id == 0 && access.buffer.storage != Storage::heap) return;
    const bool writes = access.kind == AccessKind::write;
    const std::uint64_t first = access.actor.block.number * threads_ + access.actor.warp * simulator::warp_size;
    // A block's threads are all among the fates, or none is.
    if (first < survey_.fates.size()) {
      simulator::for_each_lane(access.actor.lanes,
                               [fates = &survey_.fates[first], fate = writes ? Fate::wrote : Fate::read](
                                   std::uint32_t lane) { fates[lane] = std::max(fates[lane], fate); });
    }
    if (access.buffer.id == 0) return;
    survey_.stores += writes ? 1 : 0;
    Bytes& bits = bits_[{access.buffer.id, access.kind}];
    grow_gradually(bits, (access.buffer.range.size + 7) / 8);
    access.for_each_range([bits = bits.data()](std::uint64_t offset, std::uint64_t size) {
      for (const std::uint64_t end = offset + size; offset < end; offset = offset / 8 * 8 + 8)
        bits[offset / 8] |= ((1U << std::min<std::uint64_t>(end - offset, 8)) - 1) << (offset % 8);
    });
  }

  void on_stray(simulator::Site /*site*/, bool /*fatal*/, const std::function<StrayAccess()>& describe) override {
    mark_stray(describe().by);
  }

  /// The other threads of that block may have had more to do.
  void mark_end(const ThreadAt& at) {
    const std::uint64_t first =
        std::min<std::uint64_t>(simulator::number_of(at.block, shape_.grid) * threads_, survey_.fates.size());
    std::ranges::replace(
        std::span(survey_.fates).subspan(first).first(std::min(threads_, survey_.fates.size() - first)), Fate::idle,
        Fate::not_run);
    mark_stray(at);
  }

  void mark_stray(const ThreadAt& at) {
    using simulator::number_of;
    const std::uint64_t thread = number_of(at.block, shape_.grid) * threads_ + number_of(at.thread, shape_.block);
    if (thread < survey_.fates.size()) survey_.fates[thread] = Fate::strayed;
  }

  void finish() {
    const std::span fates = survey_.fates;
    const auto total = [&](Fate fate) -> std::uint64_t& { return survey_.totals[static_cast<std::size_t>(fate)]; };
    in_pieces(fates.size(), [&](std::size_t first, std::size_t count) {
      for (const Fate fate : fates.subspan(first, count)) ++total(fate);
    });
    if (total(Fate::not_run) + total(Fate::idle) == fates.size()) {
      in_pieces(fates.size(), [&](std::size_t first, std::size_t count) {
        std::ranges::replace(fates.subspan(first, count), Fate::idle, Fate::ran);
      });
      total(Fate::ran) = std::exchange(total(Fate::idle), 0);
    }
    // A buffer's writes come after its reads, and replace them.
    for (auto& [key, bits] : bits_) {
      survey_.reached[key.first] = std::make_shared<const WrittenMask>(WrittenMask{false, std::move(bits)});
    }
  }

 private:
  Survey& survey_;
  LaunchShape shape_;
  std::uint64_t threads_;
  std::map<std::pair<RegionId, AccessKind>, Bytes> bits_;
};

}  // namespace

Survey survey(const Replay& replay, const std::stop_token& stop, const std::function<void(Survey)>& on_progress) {
  using Clock = std::chrono::steady_clock;
  Survey found;
  Surveyor surveyor(replay, found);
  Memory memory(replay);
  const auto report = [&, due = Clock::now() + progress_interval](std::uint64_t blocks_done) mutable {
    if (!on_progress || Clock::now() < due) return;
    on_progress({blocks_done});
    due = Clock::now() + progress_interval;
  };
  found.outcome = memory.run({.observers = {&surveyor}, .on_progress = report}, stop);
  if (found.outcome.end != simulator::End::finished) {
    surveyor.mark_end(found.outcome.ended_by);
    found.outcome.ended_by.location = locate(found.outcome.ended_by.trace, replay.sources());
  }
  surveyor.finish();
  found.blocks_done = replay.blocks();
  found.results = memory.images();
  for (const CapturedBuffer& buffer : replay.capture().buffers) {
    if (buffer.gpu_after) found.gpu_results[buffer.id] = buffer.gpu_after;
  }
  found.from_gpu = compare(found.results, found.gpu_results);
  return found;
}

}  // namespace warpstep::replay
