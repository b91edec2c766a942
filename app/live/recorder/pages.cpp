#include "live/recorder/pages.h"

#include <algorithm>

namespace warpstep::recorder {

PagesRead read_pages(std::uint64_t size, const PageReader& read, const Contents* before,
                     const std::vector<bool>& may_differ) {
  PagesRead result;
  auto& pages = result.contents.pages;
  Bytes page;
  for (std::uint64_t offset = 0; offset < size && offset == result.contents.host_size();
       offset += Contents::page_size) {
    const std::size_t index = pages.size();
    const std::uint64_t length = std::min(Contents::page_size, size - offset);
    const Bytes* old = before != nullptr && index < before->pages.size() ? before->pages[index].get() : nullptr;
    if (old != nullptr && old->size() == length && index < may_differ.size() && !may_differ[index]) {
      pages.push_back(before->pages[index]);
      continue;
    }
    page.resize(length);
    page.resize(read(offset, page));
    if (page.empty()) break;
    if (old != nullptr && *old == page) {
      pages.push_back(before->pages[index]);
    } else if (index > 0 && *pages.back() == page) {
      pages.push_back(pages.back());
    } else {
      pages.push_back(std::make_shared<const Bytes>(page));
      result.fresh_bytes += page.size();
    }
  }
  return result;
}

}  // namespace warpstep::recorder
