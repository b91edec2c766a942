#include "live/gpu/gpu.h"

#include <cuda_gl_interop.h>
#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <fmt/format.h>

#include <bit>
#include <vector>

#include "core/base/files.h"

namespace warpstep::gpu {
namespace {

/// Opening an IPC handle is slow, so small snapshots share a chunk.
constexpr std::uint64_t chunk_size = 32U << 20U;
constexpr std::uint64_t snapshot_alignment = 512;

class CudaStore : public DeviceStore {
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

  bool write(std::uint64_t pointer, std::span<const std::uint8_t> bytes) override {
    return cudaMemcpy(reinterpret_cast<void*>(pointer), bytes.data(), bytes.size(), cudaMemcpyHostToDevice) ==
           cudaSuccess;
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

/// The newest CUDA that the driver supports, or 0. The runtime cannot always talk to one that is too old for it.
int driver_version() {
  void* driver = dlopen("libcuda.so.1", RTLD_LAZY);
  const auto ask = driver == nullptr ? nullptr : reinterpret_cast<int (*)(int*)>(dlsym(driver, "cuDriverGetVersion"));
  int version = 0;
  return ask != nullptr && ask(&version) == 0 ? version : 0;
}

std::string version_name(int version) { return fmt::format("{}.{}", version / 1000, version % 1000 / 10); }

}  // namespace

GpuProbe probe_gpu() {
  const int driver = driver_version();
  if (driver == 0)
    return {.problem = "no NVIDIA driver is installed. With an NVIDIA GPU, install your distribution's driver package"};
  // Even within a major version, a driver cannot compile a newer toolkit's PTX.
  if (driver < CUDART_VERSION) {
    return {.problem = fmt::format(
                "the NVIDIA driver supports CUDA {}, but Warpstep was built with CUDA {}. Update the driver{}",
                version_name(driver), version_name(CUDART_VERSION),
                driver < 12000 ? "" : ", or build with WARPSTEP_CUDA_VERSION=" + version_name(driver) + " ./run")};
  }
  cudaDeviceProp properties{};
  const cudaError_t status = cudaGetDeviceProperties(&properties, 0);
  if (status == cudaSuccess && properties.major * 10 + properties.minor < (CUDART_VERSION >= 13000 ? 75 : 50)) {
    return {.problem = fmt::format("the {} is too old for CUDA {}. WARPSTEP_CUDA_VERSION=12.9 ./run sets up a toolkit "
                                   "for GPUs from Maxwell on",
                                   properties.name, CUDART_VERSION / 1000)};
  }
  if (status == cudaSuccess) return {true, properties.name};
  return {.problem = fmt::format(
              "CUDA says: {}. Check that nvidia-smi shows the GPU, and that CUDA_VISIBLE_DEVICES does not hide it",
              cudaGetErrorString(status))};
}

bool interop_available() {
  std::array<int, 8> devices{};
  unsigned count = 0;
  return environment("WARPSTEP_NO_INTEROP").empty() &&
         cudaGLGetDevices(&count, devices.data(), devices.size(), cudaGLDeviceListAll) == cudaSuccess && count > 0 &&
         devices[0] == 0;
}

std::shared_ptr<DeviceStore> make_device_store() { return std::make_shared<CudaStore>(); }

bool read_device(std::uint64_t pointer, std::span<std::uint8_t> out) {
  return cudaMemcpy(out.data(), reinterpret_cast<const void*>(pointer), out.size(), cudaMemcpyDeviceToHost) ==
         cudaSuccess;
}

}  // namespace warpstep::gpu
