#include "core/model/contents.h"

namespace warpstep {

bool Contents::read(std::uint64_t offset, std::span<std::uint8_t> out) const {
  if (offset > host_size() || out.size() > host_size() - offset) return false;
  while (!out.empty()) {
    const Bytes& page = *pages[offset / page_size];
    const std::uint64_t within = offset % page_size;
    const std::uint64_t count = std::min(out.size(), page.size() - within);
    std::memcpy(out.data(), page.data() + within, count);
    out = out.subspan(count);
    offset += count;
  }
  return true;
}

std::optional<std::uint64_t> Contents::read_bits(std::uint64_t offset, std::uint64_t size) const {
  std::uint64_t bits = 0;
  if (size > sizeof bits || !read(offset, {reinterpret_cast<std::uint8_t*>(&bits), size})) return std::nullopt;
  return bits;
}

Contents Contents::from(std::span<const std::uint8_t> bytes) {
  Contents contents;
  for (std::uint64_t offset = 0; offset < bytes.size(); offset += page_size) {
    const auto page = bytes.subspan(offset, std::min(page_size, bytes.size() - offset));
    contents.pages.push_back(std::make_shared<const Bytes>(page.begin(), page.end()));
  }
  return contents;
}

}  // namespace warpstep
