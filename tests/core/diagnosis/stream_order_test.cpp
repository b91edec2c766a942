// The order of a run's work, the words for it, and its layout.
#include <random>

#include "core/figures/stream_layout.h"
#include "core/narration/stream_words.h"
#include "support/programs.h"

namespace warpstep::testing {
namespace {

using narration::ItemId;
using narration::ItemKind;
using narration::StreamItem;
using Strings = std::vector<std::string>;

class Ordered {
 public:
  Ordered(const std::string& file, const Setting& setting)
      : program_(compiled(data_path("programs/" + file), setting.flags)),
        record_(run(data_path("programs/" + file), setting)) {}

  const figures::StreamChart& chart() const { return chart_; }
  std::string label(ItemId id) const { return narration::item_label(chart_.order, chart_.order.items[id]); }

  /// Each pair of work that may overlap, as "a|b".
  Strings overlaps() const {
    Strings pairs;
    for (ItemId id = 0; id < chart_.order.items.size(); ++id) {
      for (const ItemId other : chart_.order.overlapping(id)) {
        if (other > id && chart_.order.items[id].is_work()) pairs.push_back(label(id) + "|" + label(other));
      }
    }
    return pairs;
  }

  Strings lanes() const {
    Strings names;
    for (const narration::StreamLane& lane : chart_.order.lanes) names.push_back(lane.name);
    return names;
  }

  /// For the first item with this label.
  std::string words(const std::string& wanted) const {
    for (ItemId id = 0; id < chart_.order.items.size(); ++id) {
      if (label(id) != wanted) continue;
      const auto told = narration::explain_item({program_.sources, record_.steps, *record_.device}, chart_.order, id,
                                                chart_.order.overlapping(id));
      std::string text = told.title;
      for (const std::string& sentence : told.sentences) text += " " + sentence;
      return text;
    }
    return "no such item";
  }

  /// Where each piece of work starts.
  std::vector<double> starts(const figures::OrderLayout& layout) const {
    std::vector<double> found;
    for (ItemId id = 0; id < chart_.order.items.size(); ++id) {
      if (chart_.order.items[id].is_work()) found.push_back(layout.spans[id].left);
    }
    return found;
  }

 private:
  Program program_;
  session::Trace record_;
  figures::StreamChart chart_{program_.sources, record_.steps};
};

Ordered scenario(local::DeviceRequest device, const std::string& name) { return {"stream_order.cu", {device, {name}}}; }

/// CUDA's rules, pair by pair, for calls of one thread.
class Rules {
 public:
  /// Returns the calls whose work is before this one's.
  const std::vector<bool>& add(const CallOrder& call) {
    std::vector<bool> before = host_;
    const auto include = [&](std::size_t earlier) {
      before[earlier] = true;
      for (std::size_t i = 0; i < earlier; ++i) before[i] = before[i] || befores_[earlier][i];
    };
    for (std::size_t i = 0; i < calls_.size(); ++i) {
      const CallOrder& earlier = calls_[i];
      const bool are_linked = earlier.stream == call.stream || ((earlier.stream == 0 || call.stream == 0) &&
                                                                earlier.stream_kind != StreamKind::non_blocking &&
                                                                call.stream_kind != StreamKind::non_blocking);
      if (earlier.number != 0 && (earlier.number == call.awaited || call.wait == HostWait::device ||
                                  (are_linked && call.wait != HostWait::event)))
        include(i);
    }
    if (call.wait != HostWait::none) host_ = before;
    host_.push_back(call.wait != HostWait::none);
    calls_.push_back(call);
    return befores_.emplace_back(std::move(before));
  }

 private:
  std::vector<CallOrder> calls_;
  std::vector<std::vector<bool>> befores_;
  std::vector<bool> host_;
};

Step random_calls(unsigned seed) {
  std::mt19937 random(seed);
  Step step;
  std::vector<std::uint64_t> records = {0};
  for (std::uint64_t number = 1; number <= 60; ++number) {
    Call& call = step.calls.emplace_back(Call{"call", CallKind::fill});
    const std::uint64_t stream = random() % 5;
    const StreamKind kind = stream == 0  ? StreamKind::legacy
                            : stream < 3 ? StreamKind::blocking
                                         : StreamKind::non_blocking;
    const std::uint64_t awaited = records[random() % records.size()];
    call.order = {.stream = stream, .number = number, .stream_kind = kind, .action = StreamAction::work};
    switch (random() % 16) {
      case 0: call.order = {.stream = stream, .stream_kind = kind, .wait = HostWait::stream}; break;
      case 1: call.order = {.awaited = awaited, .wait = random() % 3 == 0 ? HostWait::device : HostWait::event}; break;
      case 2: call.order.wait = HostWait::stream; break;
      case 3:
      case 4:
        call.order.action = StreamAction::record;
        records.push_back(number);
        break;
      case 5:
      case 6:
        call.order.action = StreamAction::await_event;
        call.order.awaited = awaited;
        break;
      default: break;
    }
  }
  return step;
}

}  // namespace

WARPSTEP_ON_EACH_DEVICE(StreamOrder);

TEST_P(StreamOrder, TheLegacyStreamOrdersBlockingStreamsOnly) {
  const Ordered legacy = scenario(GetParam(), "legacy");
  EXPECT_THAT(legacy.lanes(), ElementsAre("Host", "default", "first", "second", "apart"));
  EXPECT_THAT(legacy.overlaps(), ElementsAre("a|d", "d|b", "d|c"));
  EXPECT_THAT(legacy.words("b"), HasSubstr("waits for kernel `a` in `first` (line 30), because the default stream"));
  EXPECT_THAT(legacy.words("d"), HasSubstr("non-blocking"));
  EXPECT_THAT(scenario(GetParam(), "record_in_default").overlaps(), IsEmpty());

  const Ordered refused = scenario(GetParam(), "refused");
  EXPECT_THAT(refused.overlaps(), ElementsAre("a|c"));
  EXPECT_THAT(refused.words("b"), HasSubstr("failed with"));
}

TEST_P(StreamOrder, EachThreadHasItsOwnDefaultStream) {
  const Ordered threads = scenario(GetParam(), "per_thread");
  EXPECT_THAT(threads.overlaps(), ElementsAre("a|b", "a|c", "b|c"));
  EXPECT_THAT(threads.lanes(), ::testing::IsSupersetOf({"per-thread", "per-thread #2", "Host thread"}));
  EXPECT_THAT(scenario(GetParam(), "null_stream").overlaps(), IsEmpty());
  const Ordered flagged("stream_order.cu",
                        {.device = GetParam(), .arguments = {"null_stream"}, .flags = {"--default-stream=per-thread"}});
  EXPECT_THAT(flagged.overlaps(), ElementsAre("a|b"));
}

TEST_P(StreamOrder, AWaitIsForTheEventsLatestRecord) {
  const Ordered events = scenario(GetParam(), "events");
  EXPECT_THAT(events.overlaps(), ElementsAre("b|c", "c|d"));
  EXPECT_THAT(events.words("ready"), HasSubstr("`ready` **has not been recorded**"));
  EXPECT_THAT(events.words("cudaEventSynchronize"), HasSubstr("the record of `ready` in `first` (line 60)"));

  const Ordered conflict = scenario(GetParam(), "conflict");
  EXPECT_THAT(conflict.overlaps(), ElementsAre("produce|to host", "consume|to host"));
  EXPECT_THAT(conflict.words("to host"), HasSubstr("**Conflict:** it reads bytes of `device` that kernel `produce`"));
  EXPECT_THAT(conflict.words("produce"), HasSubstr("**Conflict:** it writes"));
}

TEST_P(StreamOrder, TheHostsWaitsOrderLaterWork) {
  const Ordered waits = scenario(GetParam(), "host_waits");
  EXPECT_THAT(waits.overlaps(), ElementsAre("a|b", "b|c"));
  EXPECT_THAT(waits.words("d"), HasSubstr("after `cudaFree` (line 71) had held the host"));
  EXPECT_EQ(waits.words("cudaFreeHost"), "no such item");
  EXPECT_THAT(scenario(GetParam(), "blocking_copy").overlaps(), ElementsAre("a|b", "b|to device"));

  const Ordered pageable = scenario(GetParam(), "pageable_copies");
  EXPECT_THAT(pageable.overlaps(), IsEmpty());
  EXPECT_THAT(pageable.words("to device"), HasSubstr("256 bytes from `pageable` (pageable) to `device` (device)"));
  EXPECT_THAT(pageable.words("to host"), HasSubstr("Expect no overlap"));
}

TEST_P(StreamOrder, HostFunctionsAndGraphsAreWorkInTheirStream) {
  EXPECT_THAT(scenario(GetParam(), "host_function").overlaps(), ElementsAre("a|fill", "host function|fill"));
  const Ordered graph = scenario(GetParam(), "graph");
  EXPECT_THAT(graph.overlaps(), ElementsAre("a|c", "b|c"));
  EXPECT_THAT(graph.words("a"), ::testing::AllOf(HasSubstr("in `second`."), HasSubstr("node of a graph")));
}

TEST_P(StreamOrder, ANewStreamIsANewLaneWhateverItsHandle) {
  const Ordered reused = scenario(GetParam(), "reused");
  EXPECT_THAT(reused.lanes(), ElementsAre("Host", "default", "early", "late", "pool[0]", "pool[1]"));
  EXPECT_THAT(reused.overlaps(), ElementsAre("a|b"));
}

TEST_P(StreamOrder, APipelineIsAStaircaseUnlessItUsesTheDefaultStream) {
  const Ordered pipeline("pipeline.cu", {GetParam()});
  EXPECT_THAT(pipeline.lanes(), ElementsAre("Host", "default", "streams[0]", "streams[1]", "streams[2]", "streams[3]"));
  EXPECT_THAT(pipeline.starts(pipeline.chart().in_turns), ElementsAre(0, 1, 2, 1, 2, 3, 2, 3, 4, 3, 4, 5));
  EXPECT_THAT(pipeline.starts(pipeline.chart().earliest), ElementsAre(0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 2));
  EXPECT_THAT(pipeline.words("square"), HasSubstr("may overlap with** 3 kernels and 6 copies"));

  const Ordered forgetful("pipeline.cu", {GetParam(), {"default"}});
  EXPECT_THAT(forgetful.starts(forgetful.chart().in_turns), ElementsAre(0, 1, 2, 2, 3, 4, 4, 5, 6, 6, 7, 8));
  EXPECT_THAT(forgetful.words("square"), HasSubstr("overlaps with nothing"));
}

TEST(StreamRules, HoldForRandomCallsAndTheLayoutKeepsThem) {
  for (unsigned seed = 0; seed < 100; ++seed) {
    const Steps steps = {std::make_shared<const Step>(random_calls(seed))};
    const figures::StreamChart chart({}, steps);
    const std::vector<StreamItem>& items = chart.order.items;
    Rules rules;
    std::vector<std::vector<bool>> befores;
    befores.reserve(steps[0]->calls.size());
    for (const Call& call : steps[0]->calls) befores.push_back(rules.add(call.order));
    const auto call_of = [&](ItemId id) { return items[id].call - steps[0]->calls.data(); };
    for (ItemId id = 0; id < items.size(); ++id) {
      const auto relations = chart.order.relations_to(id);
      for (ItemId other = 0; other < items.size(); ++other) {
        if (other == id || items[id].kind == ItemKind::host_wait || items[other].kind == ItemKind::host_wait) continue;
        const auto [early, late] = std::minmax(id, other);
        const bool is_ordered = befores[call_of(late)][call_of(early)];
        ASSERT_EQ(relations[other] != narration::Relation::unordered, is_ordered)
            << seed << ": " << id << ", " << other;
        ASSERT_TRUE(!is_ordered || chart.earliest.spans[early].right <= chart.earliest.spans[late].left + 1e-9) << seed;
      }
    }
  }
}

}  // namespace warpstep::testing
