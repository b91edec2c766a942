#include "runtime/simulated_properties.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "runtime/simulated_memory.h"

namespace warpstep::runtime {

cudaDeviceProp simulated_properties(Profile profile) {
  cudaDeviceProp device{};
  std::ranges::copy(std::string_view("Warpstep simulator"), device.name);
  device.major = 7;
  device.minor = 5;
  device.warpSize = 32;
  device.maxThreadsPerBlock = 1024;
  std::ranges::copy(std::array{1024, 1024, 64}, device.maxThreadsDim);
  std::ranges::copy(std::array{2147483647, 65535, 65535}, device.maxGridSize);
  device.sharedMemPerBlock = device.sharedMemPerBlockOptin = 48 << 10;
  device.sharedMemPerMultiprocessor = 64 << 10;
  device.totalGlobalMem = SimulatedMemory::capacity;
  device.totalConstMem = 64 << 10;
  device.regsPerBlock = device.regsPerMultiprocessor = 65536;
  device.multiProcessorCount = 8;
  device.maxThreadsPerMultiProcessor = 1024;
  device.maxBlocksPerMultiProcessor = 16;
  device.memPitch = 2147483647;
  device.textureAlignment = 512;
  device.memoryBusWidth = 256;
  device.l2CacheSize = 4 << 20;
  device.asyncEngineCount = 2;
  device.concurrentKernels = device.canMapHostMemory = device.unifiedAddressing = device.managedMemory = 1;
  device.concurrentManagedAccess = profile == Profile::standard ? 1 : 0;
  return device;
}

std::optional<int> simulated_attribute(cudaDeviceAttr attribute, Profile profile) {
  const cudaDeviceProp device = simulated_properties(profile);
  switch (attribute) {
    case cudaDevAttrMaxThreadsPerBlock: return device.maxThreadsPerBlock;
    case cudaDevAttrMaxBlockDimX: return device.maxThreadsDim[0];
    case cudaDevAttrMaxBlockDimY: return device.maxThreadsDim[1];
    case cudaDevAttrMaxBlockDimZ: return device.maxThreadsDim[2];
    case cudaDevAttrMaxGridDimX: return device.maxGridSize[0];
    case cudaDevAttrMaxGridDimY: return device.maxGridSize[1];
    case cudaDevAttrMaxGridDimZ: return device.maxGridSize[2];
    case cudaDevAttrMaxSharedMemoryPerBlock: return device.sharedMemPerBlock;
    case cudaDevAttrMaxSharedMemoryPerBlockOptin: return device.sharedMemPerBlockOptin;
    case cudaDevAttrMaxSharedMemoryPerMultiprocessor: return device.sharedMemPerMultiprocessor;
    case cudaDevAttrTotalConstantMemory: return device.totalConstMem;
    case cudaDevAttrWarpSize: return device.warpSize;
    case cudaDevAttrMaxRegistersPerBlock: return device.regsPerBlock;
    case cudaDevAttrMultiProcessorCount: return device.multiProcessorCount;
    case cudaDevAttrMaxThreadsPerMultiProcessor: return device.maxThreadsPerMultiProcessor;
    case cudaDevAttrMaxBlocksPerMultiprocessor: return device.maxBlocksPerMultiProcessor;
    case cudaDevAttrComputeCapabilityMajor: return device.major;
    case cudaDevAttrComputeCapabilityMinor: return device.minor;
    case cudaDevAttrGlobalMemoryBusWidth: return device.memoryBusWidth;
    case cudaDevAttrL2CacheSize: return device.l2CacheSize;
    case cudaDevAttrAsyncEngineCount: return device.asyncEngineCount;
    case cudaDevAttrConcurrentKernels: return device.concurrentKernels;
    case cudaDevAttrCanMapHostMemory: return device.canMapHostMemory;
    case cudaDevAttrUnifiedAddressing: return device.unifiedAddressing;
    case cudaDevAttrManagedMemory: return device.managedMemory;
    case cudaDevAttrConcurrentManagedAccess: return device.concurrentManagedAccess;
    case cudaDevAttrPageableMemoryAccess: return device.pageableMemoryAccess;
    case cudaDevAttrCooperativeLaunch: return device.cooperativeLaunch;
    case cudaDevAttrIntegrated: return device.integrated;
    default: return std::nullopt;
  }
}

}  // namespace warpstep::runtime
