#include "preload/runtime/gpu.h"

#include <cstdlib>

namespace warpstep::runtime {

DeviceInfo describe_device(DeviceKind kind, const cudaDeviceProp& properties) {
  const auto dim3_of = [](const int* extent) { return Dim3(extent[0], extent[1], extent[2]); };
  return {.kind = kind,
          .name = properties.name,
          .max_threads_per_block = static_cast<std::uint32_t>(properties.maxThreadsPerBlock),
          .max_block = dim3_of(properties.maxThreadsDim),
          .max_grid = dim3_of(properties.maxGridSize),
          .shared_per_block = properties.sharedMemPerBlock,
          .concurrent_managed_access = properties.concurrentManagedAccess != 0,
          .pageable_memory_access = properties.pageableMemoryAccess != 0};
}

cudaError_t quietly(cudaError_t status) {
  if (status != cudaSuccess) WARPSTEP_REAL(cudaGetLastError)();
  return status;
}

bool fetch_from_gpu(std::uint8_t* to, AddressRange from) {
  return quietly(WARPSTEP_REAL(cudaMemcpy)(to, reinterpret_cast<const void*>(from.begin), from.size,
                                           cudaMemcpyDefault)) == cudaSuccess;
}

// The driver prints through `stdout`, which glibc lets a program replace.
HeldOutput::HeldOutput(std::string& held) : held_(held), original_(stdout), memory_(open_memstream(&text_, &size_)) {
  if (memory_ != nullptr) stdout = memory_;
}

HeldOutput::~HeldOutput() {
  if (memory_ == nullptr) return;
  stdout = original_;
  std::fclose(memory_);
  held_.append(text_, size_);
  std::free(text_);
}

}  // namespace warpstep::runtime
