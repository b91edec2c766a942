#include "ptx/fatbin.h"

#include <cstdint>
#include <cstring>

namespace warpstep::ptx {
namespace {

// The wrapper is declared in the toolkit's fatbinary_section.h. The rest is the layout that CUDA 12 and 13 write.
struct Wrapper {
  std::uint32_t magic;
  std::uint32_t version;
  const char* container;
};
struct ContainerHeader {
  std::uint32_t magic;
  std::uint16_t version;
  std::uint16_t header_size;
  std::uint64_t size;
};
struct EntryHeader {
  std::uint16_t kind;
  std::uint16_t version;
  std::uint32_t header_size;
  std::uint64_t size;
  std::uint32_t compressed_size;
};

constexpr std::uint32_t wrapper_magic = 0x466243B1;
constexpr std::uint32_t container_magic = 0xBA55ED50;
constexpr std::uint16_t ptx_entry = 1;

template <class T>
T read(const void* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

}  // namespace

std::string_view find_ptx(const void* wrapper) {
  const auto outer = read<Wrapper>(wrapper);
  if (outer.magic != wrapper_magic) return {};
  const auto container = read<ContainerHeader>(outer.container);
  if (container.magic != container_magic) return {};
  const char* entries = outer.container + container.header_size;
  for (std::uint64_t at = 0; at + sizeof(EntryHeader) <= container.size;) {
    const auto entry = read<EntryHeader>(entries + at);
    if (entry.header_size == 0) break;
    const char* payload = entries + at + entry.header_size;
    if (entry.kind == ptx_entry && entry.compressed_size == 0) return {payload, strnlen(payload, entry.size)};
    at += entry.header_size + entry.size;
  }
  return {};
}

}  // namespace warpstep::ptx
