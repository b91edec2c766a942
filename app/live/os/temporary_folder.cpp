#include "live/os/temporary_folder.h"

#include <cstdlib>

#include "core/base/files.h"

namespace warpstep {
namespace {

std::filesystem::path make_temporary_folder() {
  const std::string named = environment("TMPDIR");
  const std::filesystem::path parent = std::filesystem::absolute(named.empty() ? "/tmp" : named);
  std::string pattern = parent / "warpstep-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr)
    throw UserError("cannot make a folder in " + parent.string() + ": " + std::generic_category().message(errno));
  return pattern;
}

}  // namespace

TemporaryFolder::TemporaryFolder() : path_(make_temporary_folder()) {}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace warpstep
