#include "front/gl/buffer_texture.h"

#include <algorithm>
#include <utility>

#include "core/model/address.h"

namespace warpstep::gl {
namespace {

constexpr std::uint64_t texel_size = 4;
constexpr std::uint64_t row_size = 4096 * texel_size;  ///< element.glsl counts on it.
static_assert(Contents::page_size % row_size == 0);

std::uint64_t element_key(std::uint64_t offset, std::uint64_t size) { return offset * 16 + size; }

}  // namespace

bool BufferTexture::Plane::resize(std::uint64_t bytes) {
  const bool is_new = std::exchange(size, bytes) != bytes;
  // CUDA must not hold a texture whose storage is replaced.
  if (is_new) shared.reset();
  const std::uint64_t width = std::clamp(align_up(size, texel_size), texel_size, row_size);
  texture.resize(static_cast<int>(width / texel_size),
                 static_cast<int>(std::max<std::uint64_t>((size + width - 1) / width, 1)), GL_R32UI);
  return is_new;
}

bool BufferTexture::load(const std::shared_ptr<const Contents>& contents, Transfer preferred) {
  if (contents == contents_) return false;
  std::shared_ptr<const Contents> held = std::exchange(contents_, contents);
  fetched_.clear();
  const Bytes& bits = contents->mask.bits;
  // Without bits the mask's texture stays as it is, since registering a new one with CUDA is slow.
  if (!bits.empty()) written_bits_.resize(bits.size());
  if (bytes_.resize(std::max(contents->device_size, contents->host_size()))) held.reset();
  const DeviceCopy* copy = preferred == Transfer::interop ? contents->device_copy.get() : nullptr;
  const bool copied = copy != nullptr && bytes_.share(*copy) && (!copy->has_mask() || written_bits_.share(*copy)) &&
                      copy->copy_to(bytes_.shared, written_bits_.shared, row_size);
  transfer_ = copied ? Transfer::interop : Transfer::upload;
  // A copy that failed may have spoilt what was held.
  if (copy != nullptr) held.reset();
  if (!copied) upload(held.get());
  if (bits.empty() || (copied && copy->has_mask()) || (held && held->mask.bits == bits)) return true;
  glBindTexture(GL_TEXTURE_2D, written_bits_.texture.name());
  upload_rows(0, bits);
  return true;
}

void BufferTexture::upload(const Contents* held) {
  if (contents_->host_size() < size()) {
    Bytes all(size());
    contents_->fetch(0, all);
    crossings_.fetched += all.size();
    upload_rows(0, all);
    return;
  }
  for (std::size_t i = 0; i < contents_->pages.size(); ++i) {
    if (held == nullptr || i >= held->pages.size() || held->pages[i] != contents_->pages[i])
      upload_rows(i * Contents::page_size, *contents_->pages[i]);
  }
}

void BufferTexture::upload_rows(std::uint64_t offset, std::span<const std::uint8_t> data) {
  const auto put = [](std::uint64_t row, std::uint64_t width, std::uint64_t rows, const void* from) {
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, static_cast<GLint>(row), static_cast<GLsizei>(width / texel_size),
                    static_cast<GLsizei>(rows), GL_RED_INTEGER, GL_UNSIGNED_INT, from);
  };
  const std::uint64_t rows = data.size() / row_size;
  if (rows > 0) put(offset / row_size, row_size, rows, data.data());
  const auto rest = data.subspan(rows * row_size);
  Bytes last_row(rest.begin(), rest.end());
  last_row.resize(align_up(rest.size(), texel_size));
  if (!last_row.empty()) put(offset / row_size + rows, last_row.size(), 1, last_row.data());
  crossings_.uploaded += data.size();
}

std::optional<std::uint64_t> BufferTexture::read_bits(std::uint64_t offset, std::uint64_t size) {
  if (const auto held = contents_->read_bits(offset, size); held || offset + size > contents_->device_size) return held;
  if (const auto found = fetched_.find(element_key(offset, size)); found != fetched_.end()) return found->second;
  std::uint64_t bits = 0;
  if (size > sizeof bits || !contents_->fetch(offset, {reinterpret_cast<std::uint8_t*>(&bits), size}))
    return std::nullopt;
  remember(offset, size, bits);
  return bits;
}

void BufferTexture::remember(std::uint64_t offset, std::uint64_t size, std::uint64_t bits) {
  fetched_[element_key(offset, size)] = bits;
  crossings_.fetched += size;
}

}  // namespace warpstep::gl
