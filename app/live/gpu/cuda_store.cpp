// Snapshots in the GPU's memory, and their way into OpenGL's textures.
#include <cuda_gl_interop.h>

#include <algorithm>
#include <bit>

#include "live/gpu/gpu.h"

namespace warpstep::gpu {
namespace {

/// Opening an IPC handle is slow, so small snapshots share a chunk.
constexpr std::uint64_t chunk_size = 32U << 20U;
constexpr std::uint64_t snapshot_alignment = 512;

/// Of the GPU's memory.
using Part = std::span<const std::uint8_t>;

/// The texture must be mapped.
bool copy_rows(Part from, cudaGraphicsResource* texture, std::uint64_t row_size) {
  cudaArray_t array = nullptr;
  const auto copy = [&](std::uint64_t row, std::uint64_t width, std::uint64_t rows) {
    return width == 0 || rows == 0 ||
           cudaMemcpy2DToArray(array, 0, row, from.data() + row * row_size, row_size, width, rows,
                               cudaMemcpyDeviceToDevice) == cudaSuccess;
  };
  // A snapshot's room is padded, so its last texel can be read whole.
  return cudaGraphicsSubResourceGetMappedArray(&array, texture, 0, 0) == cudaSuccess &&
         copy(0, row_size, from.size() / row_size) &&
         copy(from.size() / row_size, align_up(from.size() % row_size, sizeof(std::uint32_t)), 1);
}

class CudaCopy : public DeviceCopy {
 public:
  CudaCopy(std::shared_ptr<DeviceStore> store, Part cells, Part mask)
      : store_(std::move(store)), cells_(cells), mask_(mask) {}

  bool read(std::uint64_t offset, std::span<std::uint8_t> out) const override {
    return cudaMemcpy(out.data(), cells_.data() + offset, out.size(), cudaMemcpyDeviceToHost) == cudaSuccess;
  }
  bool has_mask() const override { return !mask_.empty(); }

  SharedTexture share(unsigned texture) const override {
    cudaGraphicsResource* resource = nullptr;
    if (cudaGraphicsGLRegisterImage(&resource, texture, GL_TEXTURE_2D, cudaGraphicsRegisterFlagsWriteDiscard) !=
        cudaSuccess)
      return nullptr;
    return {resource, cudaGraphicsUnregisterResource};
  }

  bool copy_to(const SharedTexture& cells, const SharedTexture& mask, std::uint64_t row_size) const override {
    // Handing over between OpenGL and CUDA costs more than the copy, so it is done once for both.
    std::array textures = {static_cast<cudaGraphicsResource*>(cells.get()),
                           static_cast<cudaGraphicsResource*>(mask.get())};
    const int count = has_mask() ? 2 : 1;
    if (cudaGraphicsMapResources(count, textures.data()) != cudaSuccess) return false;
    const bool copied =
        copy_rows(cells_, textures[0], row_size) && (!has_mask() || copy_rows(mask_, textures[1], row_size));
    return cudaGraphicsUnmapResources(count, textures.data()) == cudaSuccess && copied;
  }

 private:
  std::shared_ptr<DeviceStore> store_;
  Part cells_;
  Part mask_;
};

class CudaStore : public DeviceStore, public std::enable_shared_from_this<CudaStore> {
 public:
  CudaStore() = default;
  CudaStore(const CudaStore&) = delete;
  CudaStore& operator=(const CudaStore&) = delete;
  ~CudaStore() override {
    for (void* chunk : chunks_) cudaFree(chunk);
  }

  void warm_up() override { reserve(0); }

  std::optional<Reservation> reserve(std::uint64_t bytes) override {
    bytes = align_up(bytes, snapshot_alignment);
    if ((chunks_.empty() || bytes > left_) && !add_chunk(std::max(bytes, chunk_size))) return std::nullopt;
    const Reservation reservation = next_;
    next_.pointer += bytes;
    next_.offset += bytes;
    left_ -= bytes;
    return reservation;
  }

  std::shared_ptr<const DeviceCopy> finish(const Reservation& reservation, std::uint64_t size,
                                           std::span<const std::uint8_t> mask, std::uint64_t mask_offset) override {
    auto* cells = reinterpret_cast<std::uint8_t*>(reservation.pointer);
    const bool has_mask = !mask.empty() && cudaMemcpy(cells + mask_offset, mask.data(), mask.size(),
                                                      cudaMemcpyHostToDevice) == cudaSuccess;
    return std::make_shared<const CudaCopy>(shared_from_this(), Part(cells, size),
                                            Part(cells + mask_offset, has_mask ? mask.size() : 0));
  }

 private:
  bool add_chunk(std::uint64_t size) {
    // The learner's program has the first claim on the GPU's memory.
    std::size_t free = 0;
    std::size_t total = 0;
    void* chunk = nullptr;
    if (cudaMemGetInfo(&free, &total) != cudaSuccess || free < size + total / 2 ||
        cudaMalloc(&chunk, size) != cudaSuccess)
      return false;
    cudaIpcMemHandle_t handle;
    if (cudaIpcGetMemHandle(&handle, chunk) != cudaSuccess) {
      cudaFree(chunk);
      return false;
    }
    chunks_.push_back(chunk);
    next_ = {reinterpret_cast<std::uint64_t>(chunk), std::bit_cast<protocol::IpcHandle>(handle)};
    left_ = size;
    return true;
  }

  std::vector<void*> chunks_;
  Reservation next_;
  std::uint64_t left_ = 0;
};

}  // namespace

std::shared_ptr<DeviceStore> make_device_store() { return std::make_shared<CudaStore>(); }

}  // namespace warpstep::gpu
