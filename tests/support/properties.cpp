#include "support/properties.h"

#include <gtest/gtest-spi.h>
#include <rapidcheck.h>

#include <cstdlib>
#include <sstream>

namespace warpstep::testing {

void for_all(int cases, const std::function<void()>& property) {
  setenv("RC_PARAMS", "seed=1", 0);
  rc::detail::TestParams params = rc::detail::configuration().testParams;
  params.maxSuccess = static_cast<int>(std::int64_t{cases} * params.maxSuccess / 100);

  // GoogleTest must not hear of the failures on the way to the smallest.
  const auto one_case = [&] {
    ::testing::TestPartResultArray failures;
    {
      using Reporter = ::testing::ScopedFakeTestPartResultReporter;
      const Reporter reporter(Reporter::INTERCEPT_ALL_THREADS, &failures);
      property();
    }
    if (failures.size() > 0) RC_FAIL(::testing::PrintToString(failures.GetTestPartResult(0)));
  };
  const ::testing::TestInfo& test = *::testing::UnitTest::GetInstance()->current_test_info();
  const std::string name = std::string(test.test_suite_name()) + "." + test.name();
  const rc::detail::TestResult result =
      rc::detail::checkTestable(one_case, rc::detail::TestMetadata{name, name}, params);
  std::ostringstream report;
  rc::detail::printResultMessage(result, report);
  EXPECT_TRUE(result.is<rc::detail::SuccessResult>()) << report.str();
}

// Left to itself, the range would start small and grow with the cases.
std::size_t pick(std::size_t count) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<std::size_t>(0, count));
}

}  // namespace warpstep::testing
