#include "core/figures/cell_marks.h"

#include "support/basics.h"

namespace warpstep::testing {

TEST(CellMarks, BytesBecomeRunsOfCellsAndWhatIsOutsideGoesToAnEdge) {
  const Type element{.kind = TypeKind::signed_integer, .size = 4};
  const Region buffer{.id = 5, .range = {0x1000, 40}, .type = &element};
  const auto marks = [&](std::vector<MarkedBytes> cells) {
    return figures::mark_cells({.cells = std::move(cells)}, buffer);
  };

  EXPECT_TRUE(marks({{6, 0, 4}, {5, 0, 0}}).empty());
  EXPECT_THAT(marks({{5, 28, 4}, {5, 7, 2}, {5, 12, 4}}).inside,
              ElementsAre(figures::CellRun{1, 3}, figures::CellRun{7, 7}));
  EXPECT_EQ(describe(marks({{5, 28, 8}, {5, 4, 4}})), "[1] and 2 more");
  EXPECT_EQ(describe(marks({{5, 36, 12}})), "[9]; [10] to [11]: past the end");
  EXPECT_EQ(describe(marks({{5, -1, 1}})), "[-1]: before the start");
  EXPECT_THAT(marks({{5, 8, UINT64_MAX}}).inside, ElementsAre(figures::CellRun{2, 9}));
}

}  // namespace warpstep::testing
