// Compiling and running programs for tests.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>

#include "core/base/files.h"
#include "core/cells/shape.h"
#include "core/model/value.h"
#include "live/local/device_choice.h"
#include "live/local/run.h"
#include "live/os/subprocess.h"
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

struct Setting {
  local::DeviceRequest device = local::DeviceRequest::simulator;
  std::vector<std::string> arguments;
  Profile profile = Profile::standard;
  double timeout = 120;
  std::vector<std::string> flags;
};

/// Throws if the file does not compile.
Program compiled(const std::filesystem::path& source, const std::vector<std::string>& flags = {});
session::Trace run(const std::filesystem::path& source, const Setting& setting = {});
std::string output_of(const session::Trace& record);
/// In the form of a .gpu.txt file.
std::string transcript_of(const session::Trace& record);
/// Each as "kind:line".
std::vector<std::string> findings_of(const session::Trace& record);

/// The line that ends in `// comment`.
int line_marked(const std::filesystem::path& source, const std::string& comment);

/// These throw when there is none.
const Step& last_step_on(const session::Trace& record, int line);
const Region& region_named(const Step& step, std::string_view name);

/// What the window would first show of a buffer.
Layout guess_shape(const Step& step, const Region& buffer, const Steps& history = {});

/// Runs the warpstep command.
toolchain::ToolResult command(std::vector<std::string> arguments, std::map<std::string, std::string> environment = {});

inline std::string device_flag(local::DeviceRequest device) {
  return device == local::DeviceRequest::gpu ? "--device=gpu" : "--device=sim";
}

/// Waits for what another process does. It gives up only after far longer than the busiest machine needs.
bool comes_true(const std::function<bool()>& condition);

void skip_without_gpu();

/// For a test that holds on the simulator and on a GPU alike.
class OnEachDevice : public ::testing::TestWithParam<local::DeviceRequest> {
 protected:
  void SetUp() override {
    if (GetParam() == local::DeviceRequest::gpu) skip_without_gpu();
  }
};

}  // namespace warpstep::testing

#define WARPSTEP_ON_EACH_DEVICE(suite)                                                                             \
  using suite = OnEachDevice;                                                                                      \
  INSTANTIATE_TEST_SUITE_P(, suite, ::testing::Values(local::DeviceRequest::simulator, local::DeviceRequest::gpu), \
                           [](const auto& test) { return test.index == 0 ? "Simulator" : "Gpu"; })
