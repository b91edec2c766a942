// A buffer's bytes in a texture: by CUDA-OpenGL interop when they are on the GPU, and otherwise by upload.
#pragma once

#include <map>

#include "graphics/gl_object.h"
#include "model/contents.h"

struct cudaGraphicsResource;

namespace warpstep::graphics {

enum class Transfer : std::uint8_t { upload, interop };

/// Whether the current OpenGL context is on CUDA's device 0. WARPSTEP_NO_INTEROP=1 makes the answer no.
bool interop_available();

class BufferTexture {
 public:
  BufferTexture() = default;
  ~BufferTexture() { unregister(); }
  BufferTexture(const BufferTexture&) = delete;
  BufferTexture& operator=(const BufferTexture&) = delete;

  /// Returns false, having done nothing, when it holds this version already.
  bool load(const std::shared_ptr<const Contents>& contents, Transfer preferred);

  const Contents& contents() const { return *contents_; }
  /// How many bytes were recorded, which may be fewer than the buffer has.
  std::uint64_t size() const { return size_; }
  Transfer transfer() const { return transfer_; }
  const Texture& bytes() const { return bytes_; }
  const Texture& written_bits() const { return written_bits_; }

  /// One element, for showing as a number. Of a buffer on the GPU, it fetches only the page around it.
  std::optional<std::uint64_t> read_bits(std::uint64_t offset, std::uint64_t size);

 private:
  bool copy_on_device();
  void upload();
  void unregister();

  std::shared_ptr<const Contents> contents_;
  std::uint64_t size_ = 0;
  Transfer transfer_ = Transfer::upload;
  Texture bytes_;
  Texture written_bits_;
  cudaGraphicsResource* resource_ = nullptr;
  std::map<std::uint64_t, Bytes> fetched_;
};

}  // namespace warpstep::graphics
