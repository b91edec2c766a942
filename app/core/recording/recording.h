// A finished run in one file, which opens without a compiler and without the program. docs/recordings.md has the
// format.
#pragma once

#include <stop_token>

#include "core/course/lesson.h"
#include "core/model/program.h"

namespace warpstep::recording {

constexpr std::string_view extension = ".warpstep";

/// A recording is saved by itself, or in a web page with the viewer.
enum class Form : std::uint8_t { plain, page };
constexpr std::string_view extension_of(Form form) { return form == Form::page ? ".html" : extension; }

struct Recording {
  Sources sources;
  std::vector<CompilerMessage> messages;
  Steps steps;  ///< The last one, and no other, ends the run.
  std::vector<Finding> findings;
  std::optional<DeviceInfo> device;
  DeviceKind device_kind = DeviceKind::simulator;  ///< Known even when the program made no CUDA call.
  Profile profile = Profile::standard;
  bool counts_traffic = false;
  std::vector<AddressRange> error_output;  ///< The parts of all steps' output, joined, that went to standard error.
  std::optional<course::Lesson> lesson;    ///< With the one variant that ran. Its exercise is never saved.
  std::shared_ptr<const TypeStore> types;
  std::optional<EstimatedTimes> times;
};

/// By its name alone.
inline bool is_recording(const std::filesystem::path& file) { return file.extension() == extension; }

/// All of these throw UserError, and those that take a file name it.
/// @{

/// Whether a recording may be written there. It never replaces a file whose name does not end in the extension.
void check_destination(const std::filesystem::path& file, const Sources& sources = {}, Form form = Form::plain);
/// The file is as it was, or is whole and known to open. Returns its size.
std::uint64_t save(const Recording& recording, const std::filesystem::path& file, const std::stop_token& stop = {});
/// Any bytes will do: what is returned holds all that the rest of Warpstep assumes of a run.
Recording load(const std::filesystem::path& file, const std::stop_token& stop = {});

/// As `encode`, but the bytes are known to open. `file` is where they are meant for.
std::string encode_checked(const Recording& recording, const std::filesystem::path& file,
                           const std::stop_token& stop = {});
std::string encode(const Recording& recording, const std::stop_token& stop = {});
Recording decode(std::string_view bytes, const std::stop_token& stop = {});
/// @}

}  // namespace warpstep::recording
