#include "live/toolchain/folders.h"

#include <algorithm>
#include <map>

namespace warpstep::toolchain {
namespace {

namespace fs = std::filesystem;

std::string_view after_link(std::string_view compiled_name) {
  return compiled_name.substr(
      std::min(compiled_name.find_first_not_of('/', compiled_name.find('/')), compiled_name.size()));
}

fs::path whole_folder(const fs::path& folder) {
  std::error_code error;
  const fs::path whole = fs::canonical(folder / ".", error);
  return error ? fs::absolute(folder / ".") : whole;
}

}  // namespace

std::string Folders::add(const fs::path& folder, Owner owner) {
  std::error_code ignored;
  for (const Link& link : links_) {
    if (link.owner == owner && fs::equivalent(link.folder / ".", folder / ".", ignored)) return link.name;
  }
  const std::string number = links_.empty() ? "" : std::to_string(links_.size());
  links_.push_back({(owner == Owner::learner ? "local" : "system") + number + "/", folder, owner});
  return links_.back().name;
}

void Folders::make_links(const fs::path& build_folder, const fs::path& copies) const {
  for (const Link& link : links_) {
    const fs::path place = (build_folder / link.name).parent_path();
    fs::path folder = whole_folder(link.folder);
    if (!copies.empty() && link.owner == Owner::learner)
      fs::create_directories(folder = copies / folder.relative_path());
    fs::remove(place);
    fs::create_directory_symlink(folder, place);
  }
}

std::vector<std::string> Folders::learners() const {
  std::vector<std::string> names;
  for (const Link& link : links_) {
    if (link.owner == Owner::learner) names.push_back(link.name);
  }
  return names;
}

const Folders::Link* Folders::link_of(std::string_view compiled_name) const {
  const auto found =
      std::ranges::find_if(links_, [&](const Link& link) { return compiled_name.starts_with(link.name); });
  return found == links_.end() ? nullptr : &*found;
}

fs::path Folders::resolve(std::string_view compiled_name) const {
  const Link* link = link_of(compiled_name);
  return link == nullptr ? fs::path() : link->folder / after_link(compiled_name);
}

bool Folders::is_learners(std::string_view compiled_name) const {
  const Link* link = link_of(compiled_name);
  return link != nullptr && link->owner == Owner::learner;
}

std::string Folders::namesakes(std::string_view compiled_name) const {
  std::string digits;
  std::error_code ignored;
  for (const Link& link : links_) digits += fs::exists(link.folder / after_link(compiled_name), ignored) ? '1' : '0';
  return digits;
}

std::string Folders::rivals(const std::vector<std::string_view>& installed) const {
  std::string found;
  std::error_code ignored;
  for (const Link& link : links_) {
    // A file may have been included by any tail of its path. Few first words of those are in the folder.
    std::map<std::string_view, bool> has_entry;
    for (std::string_view tail : installed) {
      for (std::size_t slash = 0; (slash = tail.find('/')) != std::string_view::npos;) {
        tail.remove_prefix(slash + 1);
        const auto [entry, is_new] = has_entry.try_emplace(tail.substr(0, tail.find('/')));
        if (is_new)
          entry->second =
              !tail.starts_with('.') && !tail.starts_with('/') && fs::exists(link.folder / entry->first, ignored);
        if (entry->second && fs::is_regular_file(link.folder / tail, ignored))
          found.append(link.name).append(tail) += '\n';
      }
    }
  }
  return found;
}

std::string Folders::system_paths() const {
  std::string paths;
  for (const Link& link : links_) {
    if (link.owner == Owner::system) paths += fs::absolute(link.folder).string() + "\n";
  }
  return paths;
}

}  // namespace warpstep::toolchain
