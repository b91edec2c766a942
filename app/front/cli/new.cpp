#include "front/cli/new.h"

#include <fmt/format.h>

#include <map>

#include "core/base/files.h"
#include "front/cli/commands.h"
#include "front/report/safe_output.h"

namespace warpstep::cli {
namespace {

namespace fs = std::filesystem;

/// As it must be typed for Warpstep to take it as a folder, and not as an option.
std::string as_typed(const std::string& folder) {
  std::string word = printable(folder.starts_with('-') ? "./" + folder : folder);
  if (word.find_first_of(" !\"#$&'()*;<>?[\\]^`{|}~") == std::string::npos) return word;
  for (std::size_t at = word.find('\''); at != std::string::npos; at = word.find('\'', at + 4))
    word.replace(at, 1, R"('\'')");
  return "'" + word + "'";
}

}  // namespace

int new_command(const NewOptions& options, const toolchain::Installation& installation) {
  if (options.folder.empty()) throw UserError("name a folder for the lesson: warpstep new DIR");
  const fs::path folder = options.folder;
  std::error_code error;
  std::map<fs::path, std::string> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(installation.share("template"), error))
    files[folder / entry.path().filename()] = read_file(entry.path());
  if (files.empty()) {
    throw UserError(fmt::format("the lesson template is missing from {}. Build or install Warpstep again.",
                                installation.share("template").string()));
  }
  for (const auto& [file, text] : files) {
    if (fs::exists(fs::symlink_status(file, error)))
      throw UserError(fmt::format("{} exists already, so nothing was written. Name a new folder.", file.string()));
  }
  make_folders(folder);
  std::vector<fs::path> made;
  try {
    for (const auto& [file, text] : files) {
      PendingFile pending(file, IfExists::refuse);
      pending.write(text);
      pending.commit();
      made.push_back(file);
    }
  } catch (const UserError&) {
    for (const fs::path& file : made) fs::remove(file, error);
    throw;
  }

  fmt::print("Made a small lesson that works as it stands:\n");
  for (const fs::path& file : made) fmt::print("  {}\n", printable(file.string()));
  fmt::print(R"(
Make it yours, starting with lesson.toml, whose comments explain each part. Then:
  warpstep {0}                    open it in the window
  warpstep lessons --check {0}    run it, and check its notes, findings and exercise
  warpstep handout {0} out.html   make a page of it
)",
             as_typed(options.folder));
  return success;
}

}  // namespace warpstep::cli
