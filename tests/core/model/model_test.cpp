#include <random>

#include "core/base/names.h"
#include "core/base/wire.h"
#include "live/recorder/pages.h"
#include "support/programs.h"

namespace warpstep::testing {

TEST(Contents, SharesThePagesThatDidNotChange) {
  Bytes bytes(3 * Contents::page_size + 5, 1);
  const Contents first = Contents::from(bytes);
  bytes[Contents::page_size] = 2;
  const auto read = [&](std::uint64_t offset, std::span<std::uint8_t> out) {
    std::memcpy(out.data(), &bytes[offset], out.size());
    return out.size();
  };
  const Contents second = recorder::read_pages(bytes.size(), read, &first).contents;
  EXPECT_EQ(second.pages[0], first.pages[0]);
  EXPECT_NE(second.pages[1], first.pages[1]);
  EXPECT_EQ(second.read_bits(Contents::page_size - 1, 2), 0x0201);
  EXPECT_EQ(second.read_bits(bytes.size() - 1, 2), std::nullopt);
}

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
  std::mt19937 random(1);
  for (int round = 0; round < 2000; ++round) {
    Bytes damaged = bytes;
    damaged[random() % damaged.size()] = random();
    if (const auto event = wire::decode<protocol::Event>(damaged)) {
      EXPECT_EQ(wire::encode(*event).size(), bytes.size());
    }
  }
}

TEST(Names, AreThoseOfTheSource) {
  EXPECT_EQ(readable_name("_Z3sumIfEvPT_"), "sum<float>");
  EXPECT_EQ(readable_name("_ZN4GridC2Eii"), "Grid::Grid");
  EXPECT_EQ(readable_name("_ZN7ManagednwEm"), "Managed::operator new");
  EXPECT_EQ(readable_name("_ZN12_GLOBAL__N_11fEv"), "f");
  EXPECT_EQ(readable_name("_Z14sobel_operatorPfi"), "sobel_operator");
  EXPECT_EQ(readable_name("plain"), "plain");
}

TEST(Limits, ABlocksProductCannotOverflowIntoRange) {
  const DeviceInfo device{.max_threads_per_block = 1024};
  EXPECT_TRUE(check_limits({.block = {1U << 31U, 1U << 31U, 4}}, device)[0].broken());
  EXPECT_FALSE(check_limits({.block = {32, 32}}, device)[0].broken());
}

}  // namespace warpstep::testing
