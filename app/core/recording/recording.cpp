#include "core/recording/recording.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "core/recording/container.h"

namespace warpstep::recording {

namespace fs = std::filesystem;

void check_destination(const fs::path& file, const Sources& sources, Form form) {
  const auto refuse = [&](const std::string& reason) {
    throw UserError(fmt::format("cannot record to {}: {}", file.string(), reason));
  };
  if (file.extension() != extension_of(form))
    refuse(fmt::format("a {}'s name ends in {}", form == Form::page ? "page" : "recording", extension_of(form)));
  std::error_code error;
  const fs::path target = fs::weakly_canonical(fs::absolute(file), error);
  if (error) refuse(error.message());
  if (target.extension() != extension_of(form))
    refuse(fmt::format("it is a link to {}, which would be overwritten", target.string()));
  const auto is_target = [&](const SourceFile& source) { return fs::equivalent(source.path, target, error); };
  if (std::ranges::any_of(sources.files, is_target)) refuse("it is one of the program's source files");
  if (fs::is_directory(target, error) || fs::is_other(target, error)) refuse("it is not a regular file");
  if (!fs::is_directory(target.parent_path(), error)) refuse("there is no folder " + target.parent_path().string());
  std::error_code denied = access_error(target.parent_path(), Permission::write);
  if (!denied && fs::exists(target, error)) denied = access_error(target, Permission::write);
  if (denied) refuse(denied.message());
}

std::string encode_checked(const Recording& recording, const fs::path& file, const std::stop_token& stop) {
  try {
    std::string bytes = encode(recording, stop);
    // The teacher must hear of a problem now, and not from the class.
    decode(bytes, stop);
    return bytes;
  } catch (const Refusal& refusal) {
    throw UserError(fmt::format("{} was not written, since it would not open: it {}", file.string(), refusal.what()));
  }
}

std::uint64_t save(const Recording& recording, const fs::path& file, const std::stop_token& stop) {
  check_destination(file, recording.sources);
  const std::string bytes = encode_checked(recording, file, stop);
  replace_file(file, bytes);
  return bytes.size();
}

Recording load(const fs::path& file, const std::stop_token& stop) {
  try {
    std::error_code error;
    if (fs::is_other(file, error)) throw Refusal("is not a regular file");
    const std::uint64_t size = fs::file_size(file, error);
    std::ifstream input(file, std::ios::binary);
    if (!error && !input) error = {errno, std::generic_category()};
    if (error) throw Refusal("cannot be read: " + error.message());

    std::string bytes(std::min<std::uint64_t>(size, header_size), '\0');
    input.read(bytes.data(), std::ssize(bytes));
    check_header(bytes, size);
    bytes.resize(size);
    if (!input.read(bytes.data() + header_size, std::ssize(bytes) - header_size))
      throw Refusal("cannot be read to its end");
    return decode(bytes, stop);
  } catch (const Refusal& refusal) {
    throw UserError(fmt::format("{} {}.", file.string(), refusal.what()));
  } catch (const std::bad_alloc&) {
    throw UserError(file.string() + " is too large for the memory that is free.");
  }
}

}  // namespace warpstep::recording
