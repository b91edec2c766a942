// The commands. Each returns the exit status, or throws UserError for status 2.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/course/lesson.h"
#include "live/local/device_choice.h"
#include "live/local/run.h"

namespace warpstep::cli {

enum ExitStatus : std::uint8_t { success = 0, failure = 1, bad_usage = 2, limit_or_unsupported = 3 };

using local::default_timeout;

/// What to run, and on what.
struct TargetOptions {
  std::vector<std::string> targets;  ///< Files; one project; or one lesson, by its id or its folder.
  std::vector<std::string> nvcc_flags;
  std::string program;
  std::string project_target;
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
  bool fix = false;
  std::string record;
  std::string html;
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

/// Explains the code that fits the words best, and lists the others that fit. With no words, it lists all.
int errors_command(const std::vector<std::string>& words, const toolchain::Installation& installation);

struct GradeOptions {
  std::string lesson;  ///< Its id or its folder.
  std::vector<std::string> files;
  std::string csv;
  double timeout = 20;          ///< For each case, in seconds.
  std::uint64_t memory = 2048;  ///< For each file, in MiB.
  unsigned jobs = 0;            ///< 0 suits the machine.
  std::optional<std::uint32_t> seed;
  bool no_sandbox = false;
};
int grade_command(const GradeOptions& options, const toolchain::Installation& installation);

/// The hidden subcommand that `grade` runs in each sandbox.
constexpr const char* attempt_subcommand = "confined-attempt";
int attempt_command(const toolchain::Installation& installation);

/// The last of the targets is the file to write.
struct HandoutOptions : TargetOptions {
  bool solution = false;
  double timeout = default_timeout;
};
int handout_command(const HandoutOptions& options, const toolchain::Installation& installation);

struct SiteOptions {
  std::string folder;
  std::string lessons;      ///< Empty for Warpstep's own.
  std::string requirement;  ///< What the notebooks give to pip.
  double timeout = default_timeout;
};
int site_command(const SiteOptions& options, const toolchain::Installation& installation);

struct CalibrateOptions {
  std::string use;  ///< A model file, or "default".
  bool show = false;
};
int calibrate_command(const CalibrateOptions& options, const toolchain::Installation& installation);

int harness_command(const std::string& file);

/// `name` is the folder to make, as it was typed.
int new_command(const std::string& name, const toolchain::Installation& installation);

/// Tells nvcc's flags from Warpstep's own, so that an nvcc command line can be pasted as it is. Removes them from
/// `words`, and returns them in their order. Throws UserError.
std::vector<std::string> take_nvcc_flags(std::vector<std::string>& words);

/// As local::load_viewer, with its progress on standard error.
std::string load_viewer(const toolchain::Installation& installation);

struct Target {
  BuildRequest build;
  Profile profile = Profile::standard;
  std::optional<course::Lesson> lesson;
  std::size_t variant = 0;
  bool is_recording = false;
};

/// The project that the options name, if they name one. Nothing is run. Throws UserError.
std::optional<ProjectTarget> find_project(const TargetOptions& options);
/// A file or a project wins over a lesson of the same name. A project's build is run here, and a recording is not read.
/// Throws UserError.
Target find_target(const TargetOptions& options, const toolchain::Installation& installation);
/// Here a file of the lesson's name, such as the learner's executable, is passed over. Throws UserError.
course::Lesson find_lesson_with_exercise(const std::string& name, const toolchain::Installation& installation);

}  // namespace warpstep::cli
