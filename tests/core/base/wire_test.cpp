// Messages between processes, whole and damaged.
#include "core/base/wire.h"
#include "live/protocol/protocol.h"
#include "support/basics.h"
#include "support/properties.h"

namespace warpstep::testing {

TEST(Wire, RoundTripsAndRefusesEveryTruncation) {
  protocol::CallMade made{.call = {.name = "cudaMalloc", .status = 2},
                          .launch = Launch{.kernel = "k", .arguments = {{"n", {1, 2}}}},
                          .changed = {4, 5}};
  Bytes bytes = wire::encode(protocol::Event(made));
  const auto back = std::get<protocol::CallMade>(wire::decode<protocol::Event>(bytes).value());
  EXPECT_EQ(back.call.name, "cudaMalloc");
  EXPECT_THAT(back.launch.value().arguments.at(0).bytes, ElementsAre(1, 2));
  EXPECT_THAT(back.changed, ElementsAre(4, 5));
  for (std::size_t size = 0; size < bytes.size(); ++size)
    EXPECT_FALSE(wire::decode<protocol::Event>(std::span(bytes).first(size)));

  // Damage is refused, or gives a message no larger than its bytes.
  for_all(2000, [&] {
    Bytes damaged = bytes;
    damaged[pick(damaged.size())] = pick(256);
    if (const auto event = wire::decode<protocol::Event>(damaged)) {
      EXPECT_EQ(wire::encode(*event).size(), bytes.size());
    }
  });
}

}  // namespace warpstep::testing
