// Finds the PTX in the container that nvcc embeds in an executable.
#include <cstdint>
#include <cstring>

#include "core/ptx/parser.h"

namespace warpstep::ptx {
namespace {

// The wrapper is declared in the toolkit's fatbinary_section.h. The rest is the layout that CUDA 12 and 13 write.
struct Wrapper {
  std::uint32_t magic;
  std::uint32_t version;
  const char* container;
  const char* const* linked;  ///< In version 2: the container of each file that was linked, and then null.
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
constexpr std::uint32_t linked_version = 2;
constexpr std::uint32_t container_magic = 0xBA55ED50;
constexpr std::uint16_t ptx_entry = 1;

template <class T>
T read(const void* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

std::string_view ptx_in(const char* start) {
  const auto container = read<ContainerHeader>(start);
  if (container.magic != container_magic) return {};
  const char* entries = start + container.header_size;
  for (std::uint64_t at = 0; at + sizeof(EntryHeader) <= container.size;) {
    const auto entry = read<EntryHeader>(entries + at);
    if (entry.header_size == 0) break;
    const char* payload = entries + at + entry.header_size;
    if (entry.kind == ptx_entry && entry.compressed_size == 0) return {payload, strnlen(payload, entry.size)};
    at += entry.header_size + entry.size;
  }
  return {};
}

/// NVIDIA's device runtime is linked in with PTX of its own, which only a GPU can run. It was not built with -G.
bool is_debug_build(std::string_view text) {
  const std::size_t target = text.find("\n.target ");
  return target != std::string_view::npos && text.substr(0, text.find('\n', target + 1)).ends_with("debug");
}

}  // namespace

std::vector<std::string_view> find_ptx(const void* wrapper) {
  const auto outer = read<Wrapper>(wrapper);
  std::vector<std::string_view> texts;
  if (outer.magic != wrapper_magic) return texts;
  if (outer.version != linked_version) {
    if (const std::string_view text = ptx_in(outer.container); !text.empty()) texts.push_back(text);
    return texts;
  }
  for (const char* const* file = outer.linked; file != nullptr && *file != nullptr; ++file) {
    if (const std::string_view text = ptx_in(*file); is_debug_build(text)) texts.push_back(text);
  }
  return texts;
}

}  // namespace warpstep::ptx
