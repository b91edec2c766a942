#include "front/handout/site_folder.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <sstream>

#include "core/base/files.h"
#include "front/report/safe_output.h"

namespace warpstep::cli {
namespace {

/// Its first line gives the format, and each other the address of one of the site's files.
constexpr const char* site_list = "warpstep-site.txt";
constexpr const char* list_format = "format 1";
constexpr const char* site_index = "index.html";

}  // namespace

SiteFolder::SiteFolder(std::filesystem::path path) : path_(std::move(path)) {
  if (std::error_code ignored; exists(path_ / site_list, ignored)) {
    std::istringstream lines(read_file(path_ / site_list));
    // Git may have given it Windows line endings.
    for (std::string line; std::getline(lines, line);) listed_.insert(line.substr(0, line.find('\r')));
    if (listed_.erase(list_format) == 0)
      throw UserError(printable((path_ / site_list).string()) + " is damaged, or is from a newer Warpstep.");
  }
  claim(site_index);
}

void SiteFolder::claim(const std::string& address) {
  const bool is_new = !listed_.contains(address);
  if (std::error_code ignored; is_new && exists(symlink_status(path_ / address, ignored))) {
    throw UserError(printable((path_ / address).string()) +
                    " is a file that `warpstep site` did not write. Move it away, or name another folder.");
  }
  written_.insert(address);
  listed_.insert(address);
  if (is_new) write_list(listed_);
}

void SiteFolder::add(const std::string& address, std::string_view bytes) {
  claim(address);
  replace_file(path_ / address, bytes);
}

void SiteFolder::finish(std::string_view page) {
  replace_file(path_ / site_index, page);
  // The list could name any path, so it is only asked about the files that are found here.
  for (const std::filesystem::path folder : {"runs", "notebooks"}) {
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator(path_ / folder, ignored)) {
      const std::string address = folder / entry.path().filename();
      if (listed_.contains(address) && !written_.contains(address)) remove(entry.path(), ignored);
    }
  }
  write_list(written_);
}

void SiteFolder::write_list(const std::set<std::string>& addresses) const {
  replace_file(path_ / site_list, fmt::format("{}\n{}\n", list_format, fmt::join(addresses, "\n")));
}

}  // namespace warpstep::cli
