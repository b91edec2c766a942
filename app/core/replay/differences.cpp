#include "core/replay/differences.h"

#include <algorithm>

#include "core/base/share_time.h"

namespace warpstep::replay {

Differences compare(const Images& left, const Images& right) {
  Differences differences;
  for (const auto& [id, one] : left) {
    const auto other = right.find(id);
    if (other == right.end() || other->second->host_size() != one->host_size()) continue;
    Runs runs;
    for (std::size_t page = 0; page < one->pages.size(); ++page) {
      share_time();
      const Bytes& mine = *one->pages[page];
      const Bytes& theirs = *other->second->pages[page];
      for (std::size_t i = &mine == &theirs || mine == theirs ? mine.size() : 0; i < mine.size(); ++i) {
        if (mine[i] == theirs[i]) continue;
        const std::uint64_t offset = page * Contents::page_size + i;
        if (runs.empty() || runs.back().end() != offset) runs.push_back({offset, 0});
        ++runs.back().size;
      }
    }
    if (!runs.empty()) differences[id] = std::make_shared<const Runs>(std::move(runs));
  }
  return differences;
}

Images keep_unchanged(const Images& before, Images now) {
  const auto is_same_page = [](const auto& one, const auto& other) {
    share_time();
    return one == other || *one == *other;
  };
  for (auto& [id, image] : now) {
    const auto old = before.find(id);
    if (old != before.end() && old->second->mask == image->mask &&
        std::ranges::equal(old->second->pages, image->pages, is_same_page))
      image = old->second;
  }
  return now;
}

std::uint64_t cells_in(const Runs& runs, std::uint64_t cell_size) {
  std::uint64_t count = 0;
  std::uint64_t next = 0;
  for (const AddressRange run : runs) {
    const std::uint64_t end = (run.end() - 1) / cell_size + 1;
    count += end - std::max(next, run.begin / cell_size);
    next = end;
  }
  return count;
}

}  // namespace warpstep::replay
