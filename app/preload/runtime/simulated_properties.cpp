#include "preload/runtime/simulated_properties.h"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "preload/runtime/simulated_memory.h"

namespace warpstep::runtime {
namespace {

constexpr int clock_khz = 1'980'000;
constexpr int memory_clock_khz = 2'619'000;

}  // namespace

cudaDeviceProp simulated_properties(Profile profile) {
  cudaDeviceProp device{};
  std::ranges::copy(std::string_view("Warpstep simulator"), device.name);
  device.major = simulated_gpu.major;
  device.minor = simulated_gpu.minor;
  device.warpSize = 32;
  device.maxThreadsPerBlock = 1024;
  std::ranges::copy(std::array{1024, 1024, 64}, device.maxThreadsDim);
  std::ranges::copy(std::array{2147483647, 65535, 65535}, device.maxGridSize);
  device.sharedMemPerBlock = 48 << 10;
  device.sharedMemPerBlockOptin = simulated_gpu.shared_per_block;
  device.reservedSharedMemPerBlock = simulated_gpu.reserved_shared;
  device.sharedMemPerMultiprocessor = simulated_gpu.shared_bytes;
  device.totalGlobalMem = SimulatedMemory::capacity;
  device.totalConstMem = 64 << 10;
  device.regsPerBlock = device.regsPerMultiprocessor = simulated_gpu.registers;
  device.multiProcessorCount = simulated_multiprocessors;
  device.maxThreadsPerMultiProcessor = simulated_gpu.threads;
  device.maxBlocksPerMultiProcessor = simulated_gpu.blocks;
  device.memPitch = 2147483647;
  device.textureAlignment = 512;
  device.memoryBusWidth = 5120;
  device.l2CacheSize = 50 << 20;
  device.asyncEngineCount = 3;
  device.texturePitchAlignment = 32;
  device.cooperativeLaunch = device.streamPrioritiesSupported = device.hostRegisterSupported = 1;
  device.globalL1CacheSupported = device.localL1CacheSupported = device.computePreemptionSupported = 1;
  device.memoryPoolsSupported = device.canUseHostPointerForRegisteredMem = device.ECCEnabled = 1;
  device.concurrentKernels = device.canMapHostMemory = device.unifiedAddressing = device.managedMemory = 1;
  device.concurrentManagedAccess = profile == Profile::standard ? 1 : 0;
#if CUDART_VERSION < 13000
  device.clockRate = clock_khz;
  device.memoryClockRate = memory_clock_khz;
  device.deviceOverlap = 1;
#endif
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
    case cudaDevAttrMaxRegistersPerMultiprocessor: return device.regsPerMultiprocessor;
    case cudaDevAttrReservedSharedMemoryPerBlock: return device.reservedSharedMemPerBlock;
    case cudaDevAttrMaxPitch: return device.memPitch;
    case cudaDevAttrTextureAlignment: return device.textureAlignment;
    case cudaDevAttrTexturePitchAlignment: return device.texturePitchAlignment;
    case cudaDevAttrClockRate: return clock_khz;
    case cudaDevAttrMemoryClockRate: return memory_clock_khz;
    case cudaDevAttrSingleToDoublePrecisionPerfRatio: return 2;
    case cudaDevAttrGpuOverlap:
    case cudaDevAttrEccEnabled:
    case cudaDevAttrStreamPrioritiesSupported:
    case cudaDevAttrGlobalL1CacheSupported:
    case cudaDevAttrLocalL1CacheSupported:
    case cudaDevAttrComputePreemptionSupported:
    case cudaDevAttrCanUseHostPointerForRegisteredMem:
    case cudaDevAttrHostRegisterSupported:
    case cudaDevAttrMemoryPoolsSupported: return 1;
    // The rest are features that the simulator lacks, their limits, and where a card sits.
    default: return attribute > 0 && attribute < cudaDevAttrMax ? std::optional(0) : std::nullopt;
  }
}

std::uint64_t simulated_occupancy(std::uint64_t threads, std::uint64_t shared_bytes) {
  constexpr std::uint64_t shared_granule = 128;
  const cudaDeviceProp device = simulated_properties(Profile::standard);
  if (threads == 0 || std::cmp_greater(threads, device.maxThreadsPerBlock)) return 0;
  return std::min<std::uint64_t>(
      {static_cast<std::uint64_t>(device.maxBlocksPerMultiProcessor),
       device.maxThreadsPerMultiProcessor / align_up(threads, device.warpSize),
       device.sharedMemPerMultiprocessor / align_up(shared_bytes + device.reservedSharedMemPerBlock, shared_granule)});
}

}  // namespace warpstep::runtime
