#include "live/toolchain/mirror.h"

#include "core/base/files.h"
#include "core/text/encoding.h"

namespace warpstep::toolchain {
namespace {

namespace fs = std::filesystem;

void open_up(const fs::path& image, const fs::path& folder) {
  if (fs::is_directory(fs::symlink_status(image))) return;
  fs::remove(image);
  fs::create_directory(image);
  // A folder that may only be passed through has nothing to list.
  std::error_code unlisted;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, unlisted))
    fs::create_symlink(entry.path(), image / entry.path().filename());
}

/// Returns its image.
fs::path open_way_to(const fs::path& root, const fs::path& whole) {
  fs::path folder = whole.root_path();
  fs::path image = root;
  open_up(image, folder);
  for (const fs::path& part : whole.relative_path()) open_up(image /= part, folder /= part);
  return image;
}

}  // namespace

void make_mirror(const fs::path& root, const std::set<fs::path>& files, const std::set<fs::path>& left) {
  if (files.empty()) return;
  for (const fs::path& folder : left) open_way_to(root, folder);
  for (const fs::path& file : files) {
    const fs::path image = open_way_to(root, file.parent_path()) / file.filename();
    // No link is left on the way to it, so neither of these can reach the learner's file.
    fs::remove(image);
    write_file(image, text::read(file));
  }
}

}  // namespace warpstep::toolchain
