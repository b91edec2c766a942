#include "core/model/device.h"
#include "live/recorder/pages.h"
#include "support/basics.h"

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

TEST(Limits, ABlocksProductCannotOverflowIntoRange) {
  const DeviceInfo device{.max_threads_per_block = 1024};
  EXPECT_TRUE(check_limits({.block = {1U << 31U, 1U << 31U, 4}}, device)[0].broken());
  EXPECT_FALSE(check_limits({.block = {32, 32}}, device)[0].broken());
}

}  // namespace warpstep::testing
