// A buffer's bytes in a texture: by CUDA-OpenGL interop when they are on the GPU, and otherwise by upload.
#pragma once

#include <unordered_map>

#include "core/model/contents.h"
#include "front/gl/gl_object.h"

namespace warpstep::gl {

enum class Transfer : std::uint8_t { upload, interop };

/// How many bytes of cells and of masks have crossed between the host and the GPU.
struct Crossings {
  std::uint64_t uploaded = 0;
  std::uint64_t fetched = 0;
};

class BufferTexture {
 public:
  /// Returns false, having done nothing, when it holds this version already. An upload sends only the pages that
  /// differ from the last version's.
  bool load(const std::shared_ptr<const Contents>& contents, Transfer preferred);

  const Contents& contents() const { return *contents_; }
  /// How many bytes were recorded, which may be fewer than the buffer has.
  std::uint64_t size() const { return bytes_.size; }
  Transfer transfer() const { return transfer_; }
  const Texture& bytes() const { return bytes_.texture; }
  /// Stale while the mask has no bits.
  const Texture& written_bits() const { return written_bits_.texture; }
  /// Since it was made.
  Crossings crossings() const { return crossings_; }

  /// One element, for showing as a number. Of a buffer on the GPU, it fetches only that element.
  std::optional<std::uint64_t> read_bits(std::uint64_t offset, std::uint64_t size);
  /// Takes an element that was fetched with many others, so that `read_bits` need not.
  void remember(std::uint64_t offset, std::uint64_t size, std::uint64_t bits);
  void forget_fetched() { fetched_.clear(); }

 private:
  /// Raw bytes in a texture that CUDA may hold.
  struct Plane {
    Plane() { resize(0); }

    /// Binds it. True when what it held is lost.
    bool resize(std::uint64_t bytes);
    bool share(const DeviceCopy& copy) { return shared || (shared = copy.share(texture.name())); }

    Texture texture;
    std::uint64_t size = 0;
    DeviceCopy::SharedTexture shared;
  };

  /// `held` is the version that the texture has, or null.
  void upload(const Contents* held);
  /// Into the bound texture. `offset` is at the start of a row.
  void upload_rows(std::uint64_t offset, std::span<const std::uint8_t> data);

  std::shared_ptr<const Contents> contents_;
  Transfer transfer_ = Transfer::upload;
  Plane bytes_;
  Plane written_bits_;
  /// By offset and size.
  std::unordered_map<std::uint64_t, std::uint64_t> fetched_;
  Crossings crossings_;
};

}  // namespace warpstep::gl
