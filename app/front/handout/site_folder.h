// The folder of a static site. Only files that an earlier site put there are replaced or removed.
#pragma once

#include <filesystem>
#include <set>
#include <string>

namespace warpstep::cli {

/// The site that is there goes on working until `finish`. Everything throws UserError.
class SiteFolder {
 public:
  explicit SiteFolder(std::filesystem::path path);

  /// `address` is a file's name in a subfolder.
  void add(const std::string& address, std::string_view bytes);
  /// Writes index.html, and removes what only the earlier site had.
  void finish(std::string_view page);

 private:
  void claim(const std::string& address);
  void write_list(const std::set<std::string>& addresses) const;

  std::filesystem::path path_;
  std::set<std::string> listed_;
  std::set<std::string> written_;
};

}  // namespace warpstep::cli
