#include "wasm/digests.h"

#include "core/base/share_time.h"
#include "core/estimate/default_gpu.h"
#include "core/recording/recording.h"
#include "core/replay/schedules.h"
#include "core/replay/stepping.h"
#include "core/replay/survey.h"
#include "core/simulator/instructions/form_launch.h"
#include "core/simulator/warp.h"
#include "core/speed/estimates.h"
#include "core/speed/tally.h"

namespace warpstep::testing {
namespace {

/// In warp instructions. A longer launch runs in only two orders.
constexpr std::uint64_t short_launch = 20'000;

class AnswerDigest {
 public:
  explicit AnswerDigest(const auto&... parts) { add(parts...); }

  void add(const auto&... parts) { (add_one(parts), ...); }
  std::string text() const { return std::to_string(state_); }

 private:
  template <class T>
  void add_one(const T& part) {
    if constexpr (std::is_scalar_v<T>) {
      state_ = std::rotl((state_ ^ simulator::to_bits(part)) * 0x9E37'79B9'7F4A'7C15, 29) + 1;
    } else {
      share_time();
      for (const auto& item : part) add_one(item);
      add_one(part.size());
    }
  }
  template <class First, class Second>
  void add_one(const std::pair<First, Second>& pair) {
    add(pair.first, pair.second);
  }
  template <class T>
  void add_one(const std::shared_ptr<T>& pointer) {
    add(*pointer);
  }
  void add_one(const SourceLocation& place) { add(place.file, place.line); }
  void add_one(const AddressRange& range) { add(range.begin, range.size); }
  void add_one(const WrittenMask& mask) { add(mask.rest_written, mask.bits); }
  void add_one(const Contents& contents) { add(contents.pages, contents.mask); }
  void add_one(const Requests& requests) {
    add(requests.count, requests.pieces, requests.ideal_pieces, requests.bytes);
  }
  void add_one(const AccessCounts& access) {
    add(access.requests, access.worst.block, access.worst.warp, access.variable);
  }
  void add_one(const TracedCounts& place) {
    const TrafficCounts& counts = place.counts;
    add(counts.instructions, counts.active_lanes, counts.idled_lanes, place.accesses);
  }
  void add_one(const replay::BufferUse& use) { add(use.reads, use.writes); }
  void add_one(const replay::Outline::Step& step) { add(step.kind, step.line, step.active_lanes); }
  void add_one(const replay::LaneValues& values) { add(values.name, values.known, values.changed, values.bits); }
  void add_one(const replay::NamedFragment& fragment) { add(fragment.name, fragment.is_changed); }
  void add_one(const replay::LaneAccess& access) { add(access.buffer, access.kind, access.lanes, access.unwritten); }
  void add_one(const replay::LaneReadings& readings) {
    for (const auto& reading : readings.lanes) add(reading.text, reading.bits);
  }

  std::uint64_t state_ = 0;
};

/// As much of its first buffer as a test needs to see the values.
std::string first_words(const replay::Images& images) {
  std::string text;
  for (std::uint64_t offset = 0; offset < 8 && !images.empty(); offset += 4)
    text += ' ' + std::to_string(images.begin()->second->read_bits(offset, 4).value_or(0));
  return text;
}

/// The last warp of the last block, at a few of its steps.
AnswerDigest digest_steps(replay::Blocks& blocks) {
  const replay::Replay& replay = blocks.replay();
  replay::Seek seek{.block = replay.blocks() - 1,
                    .warp = (replay.threads_in_block() - 1) / simulator::warp_size,
                    .expressions = {"threadIdx.x * 0.1f + blockIdx.x / 3.0"}};
  const replay::Outline outline = replay::find_outline(blocks, seek.block, seek.warp, {});
  AnswerDigest digest(outline.last_step, outline.steps, replay::cells_of(blocks, {seek.block}, {}));
  for (const std::uint64_t step :
       {std::uint64_t{3}, outline.last_step / 3, outline.last_step * 2 / 3, outline.last_step}) {
    seek.number = step;
    const replay::WarpMoment moment = replay::find_moment(blocks, seek, {});
    digest.add(moment.kind, moment.step, moment.line, moment.function, moment.active, moment.values, moment.readings,
               moment.accesses, moment.printed, moment.images, moment.block_accesses, moment.fragments);
  }
  return digest;
}

void digest_launch(const std::shared_ptr<const replay::Replay>& replay, const LineSink& give) {
  const replay::Survey survey = replay::survey(*replay, {});
  const simulator::Outcome& outcome = survey.outcome;
  give("survey " + AnswerDigest(survey.fates, survey.totals, survey.reached, survey.stores).text());
  give("outcome " + AnswerDigest(outcome.end, outcome.detail, outcome.printed, outcome.warp_instructions).text());
  give("memory " + AnswerDigest(survey.results).text() + " starts with" + first_words(survey.results));

  const Traffic traffic = speed::count_traffic(*replay, {});
  give("traffic " + AnswerDigest(traffic.places, traffic.bytes_read, traffic.bytes_written).text());

  const TimeEstimate time = speed::estimate_by_replay(*replay, estimate::default_gpu(), {});
  give("estimate " + AnswerDigest(time.seconds, time.limit_seconds, time.bound, time.flops, time.dram_bytes,
                                  time.coalescing_gain, time.bank_conflict_gain)
                         .text());
  if (outcome.end != simulator::End::finished) return;

  replay::Blocks blocks(replay);
  give("steps " + digest_steps(blocks).text());

  const auto other = outcome.warp_instructions > short_launch ? std::optional<std::size_t>(1) : std::nullopt;
  const replay::Contrast orders = replay::contrast(*replay, other, {});
  give("orders " + AnswerDigest(orders.tried, orders.other.results, orders.other.printed, orders.differences).text());
}

}  // namespace

void digest_approximations(const LineSink& give) {
  for (const Form& form : all_forms()) {
    if (form.bound == nullptr) continue;
    std::vector<Case> cases = cases_for(form.sources);
    simulate(form, cases);
    give(table_line(form.name(), cases, 0));
  }
}

void digest_replays(const std::filesystem::path& recording, std::uint32_t stride, const LineSink& give) {
  const recording::Recording run = recording::load(recording);
  const auto program = std::make_shared<const Program>(Program{.sources = run.sources});
  for (const auto& step : run.steps) {
    for (const auto& launch : step->launches) {
      if (!launch->capture || (launch->number - 1) % stride != 0) continue;
      const std::string name = std::to_string(launch->number) + ' ' + launch->kernel + ": ";
      digest_launch(std::make_shared<const replay::Replay>(launch, program),
                    [&](const std::string& line) { give(name + line); });
    }
  }
}

}  // namespace warpstep::testing
