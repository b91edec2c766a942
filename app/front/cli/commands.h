// The commands. Each returns the exit status, or throws UserError for status 2.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/course/lesson.h"
#include "live/local/device_choice.h"

namespace warpstep::cli {

enum ExitStatus : std::uint8_t { success = 0, failure = 1, bad_usage = 2, limit_or_unsupported = 3 };

constexpr double default_timeout = 300;

/// What to run, and on what.
struct TargetOptions {
  std::vector<std::string> targets;  ///< Files; or one lesson, by its id or its folder.
  std::vector<std::string> nvcc_flags;
  std::string program;
  local::DeviceRequest device = local::DeviceRequest::automatic;
  std::optional<Profile> profile;
  std::vector<std::string> arguments;
};

struct RunOptions : TargetOptions {
  std::string json;
  bool prints_json = false;  ///< --json was given no file.
  double timeout = default_timeout;
  bool traffic = false;
  bool time = false;
  std::string record;
};
int run_command(const RunOptions& options, const toolchain::Installation& installation);

struct WindowOptions : TargetOptions {
  std::string step;
  std::string screenshot;
  std::string size;
  std::string theme = "dark";
  std::string inside;
  std::string view;
  std::string compare;
  std::string tab;
  bool present = false;
};
int window_command(const WindowOptions& options, const toolchain::Installation& installation);

struct LessonsOptions {
  std::string folder;
  bool check = false;
  bool compile = false;
  local::DeviceRequest device = local::DeviceRequest::automatic;
};
int lessons_command(const LessonsOptions& options, const toolchain::Installation& installation);

struct CheckOptions {
  std::string lesson;
  std::string file;
};
int check_command(const CheckOptions& options, const toolchain::Installation& installation);

int doctor_command(const toolchain::Installation& installation);

}  // namespace warpstep::cli
