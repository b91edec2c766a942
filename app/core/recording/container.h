// The outside of a recording: a header, and then one zstd frame that holds a row of entries.
#pragma once

#include <memory>
#include <optional>

#include "core/base/files.h"
#include "core/model/contents.h"

struct ZSTD_CCtx_s;
struct ZSTD_DCtx_s;

namespace warpstep::recording {

constexpr std::uint32_t format_version = 1;
constexpr std::ptrdiff_t header_size = 32;
constexpr std::uint64_t max_unpacked_size = std::uint64_t{2} << 30U;
constexpr std::uint64_t max_entry_size = 256U << 20U;

/// Its text follows the file's name: "is cut short".
class Refusal : public UserError {
 public:
  using UserError::UserError;
};

[[noreturn]] void refuse_damaged(const std::string& reason);
[[noreturn]] void refuse_large(const std::string& reason);

/// The letters are part of the format. An entry is known by its place among those of its table, from 1.
enum class Table : char {
  bytes = 'B',
  call = 'K',
  code = 'X',
  contents = 'C',
  launch = 'L',
  region = 'R',
  run = 'E',
  step = 'S',
  type = 'T',
};

struct Entry {
  Table table = Table::bytes;  ///< It may be any letter.
  Bytes payload;
};

/// `start` is the file's first bytes. Returns the size of its entries. Throws Refusal.
std::uint64_t check_header(std::string_view start, std::uint64_t file_size);

class Packer {
 public:
  Packer();

  void add(Table table, std::span<const std::uint8_t> payload);
  /// The whole file.
  std::string finish();

 private:
  void compress(std::span<const std::uint8_t> bytes, bool is_end);

  std::shared_ptr<ZSTD_CCtx_s> context_;
  Bytes chunk_;
  std::string file_;
  std::uint64_t unpacked_size_ = 0;
};

/// Throws Refusal. The checksum comes last, so entries are unchecked until there are no more.
class Unpacker {
 public:
  /// `file` must outlive it.
  explicit Unpacker(std::string_view file);

  std::optional<Entry> next();

 private:
  /// Fills as much as the frame has left, and returns how much that was.
  std::size_t decompress(std::span<std::uint8_t> out);
  void read(std::span<std::uint8_t> out);

  std::uint64_t left_;
  std::string_view packed_;
  std::shared_ptr<ZSTD_DCtx_s> context_;
  bool has_ended_ = false;
};

}  // namespace warpstep::recording
