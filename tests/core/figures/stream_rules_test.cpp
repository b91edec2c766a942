// The order of random calls, and its layout, against CUDA's rules.
#include "core/figures/stream_layout.h"
#include "support/basics.h"
#include "support/properties.h"

namespace warpstep::testing {

namespace {

using narration::ItemId;
using narration::ItemKind;
using narration::StreamItem;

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

Step random_calls() {
  Step step;
  std::vector<std::uint64_t> records = {0};
  for (std::uint64_t number = 1; number <= 60; ++number) {
    Call& call = step.calls.emplace_back(Call{"call", CallKind::fill});
    const std::uint64_t stream = pick(5);
    const StreamKind kind = stream == 0  ? StreamKind::legacy
                            : stream < 3 ? StreamKind::blocking
                                         : StreamKind::non_blocking;
    const std::uint64_t awaited = records[pick(records.size())];
    call.order = {.stream = stream, .number = number, .stream_kind = kind, .action = StreamAction::work};
    switch (pick(16)) {
      case 0: call.order = {.stream = stream, .stream_kind = kind, .wait = HostWait::stream}; break;
      case 1: call.order = {.awaited = awaited, .wait = pick(3) == 0 ? HostWait::device : HostWait::event}; break;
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

TEST(StreamRules, HoldForRandomCallsAndTheLayoutKeepsThem) {
  for_all(100, [&] {
    const Steps steps = {std::make_shared<const Step>(random_calls())};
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
        ASSERT_EQ(relations[other] != narration::Relation::unordered, is_ordered) << id << ", " << other;
        ASSERT_TRUE(!is_ordered || chart.earliest.spans[early].right <= chart.earliest.spans[late].left + 1e-9);
      }
    }
  });
}

}  // namespace warpstep::testing
