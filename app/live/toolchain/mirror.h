// Lets the compilers read decoded copies of some of the learner's headers, which must not be changed themselves.
#pragma once

#include <filesystem>
#include <set>

namespace warpstep::toolchain {

/// Makes `root` a likeness of the file system, in which `files` are decoded, the folders above them and those in `left`
/// are real, and all else is a link. So an #include finds the same file by any way, also with `..` from one of those.
/// The paths are absolute and normal. Throws UserError.
void make_mirror(const std::filesystem::path& root, const std::set<std::filesystem::path>& files,
                 const std::set<std::filesystem::path>& left);

}  // namespace warpstep::toolchain
