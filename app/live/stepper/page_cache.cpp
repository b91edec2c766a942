#include "live/stepper/page_cache.h"

#include <algorithm>

namespace warpstep::stepper {

std::size_t PageCache::read(Address address, std::span<std::uint8_t> out) {
  if (out.size() > system_page_size) return tracee_.read(address, out);
  std::size_t done = 0;
  while (done < out.size()) {
    const std::uint64_t within = (address + done) % system_page_size;
    const auto [entry, is_new] = pages_.try_emplace(address + done - within, system_page_size);
    Bytes& page = entry->second;
    if (is_new && tracee_.read(entry->first, page) != page.size()) page.clear();
    if (page.empty()) break;
    const std::size_t count = std::min(out.size() - done, page.size() - within);
    std::memcpy(&out[done], &page[within], count);
    done += count;
  }
  return done;
}

std::optional<std::uint64_t> PageCache::read_word(Address address) {
  std::uint64_t word = 0;
  const bool is_read = read(address, {reinterpret_cast<std::uint8_t*>(&word), sizeof word}) == sizeof word;
  return is_read ? std::optional(word) : std::nullopt;
}

}  // namespace warpstep::stepper
