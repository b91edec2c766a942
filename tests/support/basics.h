// What any test may use. A file that reaches neither programs.h nor display.h holds quick tests.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>

#include "core/base/files.h"
#include "live/os/installation.h"
#include "live/os/temporary_folder.h"

namespace warpstep::testing {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

/// With a compile cache of the tests' own.
toolchain::Installation installation();
std::filesystem::path data_path(const std::string& name);

class Scratch : public TemporaryFolder {
 public:
  std::filesystem::path write(const std::string& name, std::string_view text) const;
};

/// Waits for what another process does. It gives up only after far longer than the busiest machine needs.
bool comes_true(const std::function<bool()>& condition);

}  // namespace warpstep::testing
