// Masks of written bytes.
#include "live/protocol/masks.h"
#include "support/basics.h"
#include "support/properties.h"

namespace warpstep::testing {

TEST(Masks, ByEightsTheyAreAsByBytes) {
  for_all(2000, [&] {
    std::vector<bool> written(pick(40), pick(2) == 0);
    for (unsigned flips = pick(3); flips > 0 && !written.empty(); --flips) written[pick(written.size())].flip();
    const auto is_written = [&](std::uint64_t at) -> bool { return written.at(at); };
    const auto eight_at = [&](std::uint64_t at) {
      unsigned bits = 0;
      for (unsigned i = 0; i < 8; ++i) bits |= (is_written(at + i) ? 1U : 0U) << i;
      return static_cast<std::uint8_t>(bits);
    };
    ASSERT_EQ(mask_by_eights(written.size(), eight_at, is_written), WrittenMask::from(written.size(), is_written));
  });
}

}  // namespace warpstep::testing
