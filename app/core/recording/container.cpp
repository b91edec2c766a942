#include "core/recording/container.h"

#include <fmt/format.h>
#include <zstd.h>

#include <array>
#include <bit>

#include "core/model/value.h"

namespace warpstep::recording {
namespace {

static_assert(std::endian::native == std::endian::little);

/// As in a PNG, the odd bytes show up a transfer that took the file for text.
constexpr std::string_view magic = "\x89WARPSTEP\r\n\x1A";
constexpr std::size_t version_at = 12;
constexpr std::size_t file_size_at = 16;
constexpr std::size_t unpacked_size_at = 24;

/// The table's letter, and the payload's size.
using EntryHead = std::array<std::uint8_t, 5>;

template <class T>
T number_at(const void* bytes, std::size_t offset) {
  T number = 0;
  std::memcpy(&number, static_cast<const char*>(bytes) + offset, sizeof number);
  return number;
}

void put_number(void* bytes, std::size_t offset, auto number) {
  std::memcpy(static_cast<char*>(bytes) + offset, &number, sizeof number);
}

void check_size(std::uint64_t size, std::uint64_t most, const char* what) {
  if (size > most)
    refuse_large(fmt::format("{} {}, and the limit is {}", what, format_bytes(size), format_bytes(most)));
}

}  // namespace

void refuse_damaged(const std::string& reason) { throw Refusal("is damaged: " + reason); }
void refuse_large(const std::string& reason) { throw Refusal("is too large: " + reason); }

std::uint64_t check_header(std::string_view start, std::uint64_t file_size) {
  if (start.empty()) throw Refusal("is empty");
  if (!magic.starts_with(start.substr(0, magic.size())))
    throw Refusal("is not a Warpstep recording. `warpstep run FILE.cu --record OUT.warpstep` makes one");
  if (start.size() < header_size) throw Refusal("is cut short. Copy or download it again");
  const auto version = number_at<std::uint32_t>(start.data(), version_at);
  if (version == 0) refuse_damaged("it has no version");
  if (version > format_version) {
    throw Refusal(fmt::format(
        "was made by a newer Warpstep: its format is {}, and this one reads up to {}. Update Warpstep to open it",
        version, format_version));
  }
  const auto whole = number_at<std::uint64_t>(start.data(), file_size_at);
  if (file_size < whole) {
    throw Refusal(fmt::format("is cut short: it has {} of its {} bytes. Copy or download it again",
                              format_count(file_size), format_count(whole)));
  }
  if (file_size > whole) refuse_damaged("it goes on past its end");
  const auto unpacked = number_at<std::uint64_t>(start.data(), unpacked_size_at);
  check_size(std::max(unpacked, file_size), max_unpacked_size, "it holds");
  return unpacked;
}

Packer::Packer() : context_(ZSTD_createCCtx(), ZSTD_freeCCtx), chunk_(ZSTD_CStreamOutSize()), file_(magic) {
  if (!context_) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_checksumFlag, 1);
  file_.resize(header_size);
}

void Packer::compress(std::span<const std::uint8_t> bytes, bool is_end) {
  ZSTD_inBuffer in{bytes.data(), bytes.size(), 0};
  for (std::size_t unflushed = 1; is_end ? unflushed != 0 : in.pos < in.size;) {
    ZSTD_outBuffer out{chunk_.data(), chunk_.size(), 0};
    unflushed = ZSTD_compressStream2(context_.get(), &out, &in, is_end ? ZSTD_e_end : ZSTD_e_continue);
    if (ZSTD_isError(unflushed) != 0) throw UserError(std::string("zstd failed: ") + ZSTD_getErrorName(unflushed));
    file_.append(reinterpret_cast<const char*>(chunk_.data()), out.pos);
  }
  unpacked_size_ += bytes.size();
}

void Packer::add(Table table, std::span<const std::uint8_t> payload) {
  check_size(payload.size(), max_entry_size, "one part of it has");
  check_size(unpacked_size_ + payload.size(), max_unpacked_size, "it holds more than");
  EntryHead head{static_cast<std::uint8_t>(table)};
  put_number(head.data(), 1, static_cast<std::uint32_t>(payload.size()));
  compress(head, false);
  compress(payload, false);
}

std::string Packer::finish() {
  compress({}, true);
  put_number(file_.data(), version_at, format_version);
  put_number(file_.data(), file_size_at, std::uint64_t{file_.size()});
  put_number(file_.data(), unpacked_size_at, unpacked_size_);
  return std::move(file_);
}

Unpacker::Unpacker(std::string_view file)
    : left_(check_header(file, file.size())),
      packed_(file.substr(header_size)),
      context_(ZSTD_createDCtx(), ZSTD_freeDCtx) {
  if (!context_) throw std::bad_alloc();
}

std::size_t Unpacker::decompress(std::span<std::uint8_t> out) {
  ZSTD_outBuffer into{out.data(), out.size(), 0};
  while (into.pos < into.size && !has_ended_) {
    ZSTD_inBuffer from{packed_.data(), packed_.size(), 0};
    const std::size_t before = into.pos;
    const std::size_t result = ZSTD_decompressStream(context_.get(), &into, &from);
    if (ZSTD_isError(result) != 0)
      refuse_damaged(fmt::format("its bytes have changed ({})", ZSTD_getErrorName(result)));
    packed_.remove_prefix(from.pos);
    has_ended_ = result == 0;
    if (from.pos == 0 && into.pos == before) break;
  }
  return into.pos;
}

void Unpacker::read(std::span<std::uint8_t> out) {
  if (out.size() > left_ || decompress(out) != out.size()) refuse_damaged("it ends in the middle of an entry");
  left_ -= out.size();
}

std::optional<Entry> Unpacker::next() {
  EntryHead head{};
  if (left_ == 0) {
    if (decompress(head) != 0 || !has_ended_ || !packed_.empty()) refuse_damaged("it does not end where it says");
    return std::nullopt;
  }
  read(head);
  const auto size = number_at<std::uint32_t>(head.data(), 1);
  if (size > left_) refuse_damaged("an entry is longer than the file");
  check_size(size, max_entry_size, "one part of it has");
  Entry entry{static_cast<Table>(head[0]), Bytes(size)};
  read(entry.payload);
  return entry;
}

}  // namespace warpstep::recording
