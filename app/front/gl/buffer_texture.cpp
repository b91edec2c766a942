#include "front/gl/buffer_texture.h"

#include <cuda_gl_interop.h>

#include <algorithm>
#include <array>
#include <utility>

#include "core/base/files.h"
#include "core/model/address.h"
#include "live/gpu/gpu.h"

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
  if (is_new) unregister();
  const std::uint64_t width = std::clamp(align_up(size, texel_size), texel_size, row_size);
  texture.resize(static_cast<int>(width / texel_size),
                 static_cast<int>(std::max<std::uint64_t>((size + width - 1) / width, 1)), GL_R32UI);
  return is_new;
}

bool BufferTexture::Plane::register_with_cuda() {
  if (resource == nullptr && cudaGraphicsGLRegisterImage(&resource, texture.name(), GL_TEXTURE_2D,
                                                         cudaGraphicsRegisterFlagsWriteDiscard) != cudaSuccess)
    resource = nullptr;
  return resource != nullptr;
}

bool BufferTexture::Plane::copy_from(std::uint64_t device_pointer) const {
  cudaArray_t array = nullptr;
  const auto* source = reinterpret_cast<const std::uint8_t*>(device_pointer);
  const auto copy = [&](std::uint64_t row, std::uint64_t width, std::uint64_t rows) {
    return width == 0 || rows == 0 ||
           cudaMemcpy2DToArray(array, 0, row, source + row * row_size, row_size, width, rows,
                               cudaMemcpyDeviceToDevice) == cudaSuccess;
  };
  // A snapshot's room is padded, so its last texel can be read whole.
  return cudaGraphicsSubResourceGetMappedArray(&array, resource, 0, 0) == cudaSuccess &&
         copy(0, row_size, size / row_size) && copy(size / row_size, align_up(size % row_size, texel_size), 1);
}

void BufferTexture::Plane::unregister() {
  if (resource != nullptr) cudaGraphicsUnregisterResource(std::exchange(resource, nullptr));
}

bool BufferTexture::load(const std::shared_ptr<const Contents>& contents, Transfer preferred) {
  if (contents == contents_) return false;
  std::shared_ptr<const Contents> held = std::exchange(contents_, contents);
  fetched_.clear();
  const Bytes& bits = contents->mask.bits;
  // Without bits the mask's texture stays as it is, since registering a new one with CUDA is slow.
  if (!bits.empty()) written_bits_.resize(bits.size());
  if (bytes_.resize(std::max(contents->device_size, contents->host_size()))) held.reset();
  const bool is_on_device = preferred == Transfer::interop && contents->device_copy != 0;
  const bool copied = is_on_device && copy_on_device();
  transfer_ = copied ? Transfer::interop : Transfer::upload;
  // A copy that failed may have spoilt what was held.
  if (is_on_device) held.reset();
  if (!copied) upload(held.get());
  if (bits.empty() || (copied && contents->device_mask != 0) || (held && held->mask.bits == bits)) return true;
  glBindTexture(GL_TEXTURE_2D, written_bits_.texture.name());
  upload_rows(0, bits);
  return true;
}

bool BufferTexture::copy_on_device() {
  const bool has_mask = contents_->device_mask != 0;
  if (!bytes_.register_with_cuda() || (has_mask && !written_bits_.register_with_cuda())) return false;
  // Handing over between OpenGL and CUDA costs more than the copy, so it is done once for both.
  std::array resources = {bytes_.resource, written_bits_.resource};
  const int count = has_mask ? 2 : 1;
  if (cudaGraphicsMapResources(count, resources.data()) != cudaSuccess) return false;
  const bool copied =
      bytes_.copy_from(contents_->device_copy) && (!has_mask || written_bits_.copy_from(contents_->device_mask));
  return cudaGraphicsUnmapResources(count, resources.data()) == cudaSuccess && copied;
}

void BufferTexture::upload(const Contents* held) {
  if (contents_->host_size() < size()) {
    Bytes all(size());
    gpu::read_device(contents_->device_copy, all);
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
  if (size > sizeof bits ||
      !gpu::read_device(contents_->device_copy + offset, {reinterpret_cast<std::uint8_t*>(&bits), size}))
    return std::nullopt;
  remember(offset, size, bits);
  return bits;
}

void BufferTexture::remember(std::uint64_t offset, std::uint64_t size, std::uint64_t bits) {
  fetched_[element_key(offset, size)] = bits;
  crossings_.fetched += size;
}

}  // namespace warpstep::gl
