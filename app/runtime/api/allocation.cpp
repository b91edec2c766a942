// Allocating and freeing.
#include "runtime/runtime.h"

using namespace warpstep;
using namespace warpstep::runtime;

namespace {

constexpr std::size_t pitch_alignment = 512;

/// `size` is asked for after `on_gpu` has run, since only then is a pitched allocation's size known.
cudaError_t allocate(const char* name, Space space, void** out, const std::function<std::size_t()>& size,
                     const std::function<cudaError_t()>& on_gpu) {
  CallScope scope(name, Effect::context, CallKind::allocate);
  Runtime& runtime = scope.runtime;
  const Allocation* allocation = nullptr;
  const bool succeeded = scope.perform(on_gpu, [&] {
    if (give(out, nullptr) != cudaSuccess) return cudaErrorInvalidValue;
    if (size() == 0) return cudaSuccess;
    allocation = runtime.simulated_memory.allocate(space, size());
    return allocation != nullptr ? give(out, pointer_to(allocation->range.begin)) : cudaErrorMemoryAllocation;
  });
  if (succeeded && scope.is_gpu() && size() != 0)
    allocation = &runtime.allocations.add(space, {address_of(*out), size()});
  if (allocation != nullptr) {
    scope.event.allocated = static_cast<const protocol::Allocation&>(*allocation);
    scope.event.call.target = allocation->range.begin;
  }
  scope.event.call.source = address_of(static_cast<void*>(out));
  scope.event.call.bytes = size();
  return scope.finish();
}

cudaError_t release(const char* name, void* pointer, bool (*accepts)(Space),
                    const std::function<cudaError_t()>& on_gpu) {
  // Freeing waits for the device, but freeing nothing does not.
  CallScope scope(name, pointer != nullptr ? Effect::wait : Effect::context, CallKind::release);
  Runtime& runtime = scope.runtime;
  const Allocation* allocation = runtime.allocations.containing(address_of(pointer));
  const bool is_start = allocation != nullptr && allocation->range.begin == address_of(pointer);
  scope.event.call.target = address_of(pointer);
  const bool succeeded = scope.perform(on_gpu, [&] {
    if (pointer == nullptr) return cudaSuccess;
    if (!is_start || !accepts(allocation->space) || !allocation->symbol.empty()) return cudaErrorInvalidValue;
    runtime.simulated_memory.release(*allocation);
    return cudaSuccess;
  });
  if (succeeded && is_start) {
    scope.event.released.push_back(allocation->id);
    scope.event.call.bytes = allocation->range.size;
    runtime.allocations.remove(address_of(pointer));
  }
  return scope.finish();
}

}  // namespace

extern "C" {

WARPSTEP_EXPORT cudaError_t cudaMalloc(void** out, size_t size) {
  return allocate(
      "cudaMalloc", Space::device, out, [&] { return size; }, [&] { return WARPSTEP_REAL(cudaMalloc)(out, size); });
}

WARPSTEP_EXPORT cudaError_t cudaMallocManaged(void** out, size_t size, unsigned flags) {
  return allocate(
      "cudaMallocManaged", Space::managed, out, [&] { return size; },
      [&] { return WARPSTEP_REAL(cudaMallocManaged)(out, size, flags); });
}

WARPSTEP_EXPORT cudaError_t cudaMallocHost(void** out, size_t size) {
  return allocate(
      "cudaMallocHost", Space::pinned, out, [&] { return size; },
      [&] { return WARPSTEP_REAL(cudaMallocHost)(out, size); });
}

WARPSTEP_EXPORT cudaError_t cudaHostAlloc(void** out, size_t size, unsigned flags) {
  return allocate(
      "cudaHostAlloc", Space::pinned, out, [&] { return size; },
      [&] { return WARPSTEP_REAL(cudaHostAlloc)(out, size, flags); });
}

WARPSTEP_EXPORT cudaError_t cudaMallocPitch(void** out, size_t* pitch, size_t width, size_t height) {
  std::size_t row = align_up(width, pitch_alignment);
  const auto size = [&] {
    std::size_t bytes = 0;
    return __builtin_mul_overflow(row, height, &bytes) ? SIZE_MAX : bytes;
  };
  const cudaError_t status = allocate("cudaMallocPitch", Space::device, out, size,
                                      [&] { return WARPSTEP_REAL(cudaMallocPitch)(out, &row, width, height); });
  return status == cudaSuccess ? give(pitch, row) : status;
}

WARPSTEP_EXPORT cudaError_t cudaFree(void* pointer) {
  return release(
      "cudaFree", pointer, [](Space space) { return space != Space::pinned; },
      [&] { return WARPSTEP_REAL(cudaFree)(pointer); });
}

WARPSTEP_EXPORT cudaError_t cudaFreeHost(void* pointer) {
  return release(
      "cudaFreeHost", pointer, [](Space space) { return space == Space::pinned; },
      [&] { return WARPSTEP_REAL(cudaFreeHost)(pointer); });
}

WARPSTEP_EXPORT cudaError_t cudaHostGetDevicePointer(void** out, void* host, unsigned flags) {
  return simple_call(
      "cudaHostGetDevicePointer", Effect::context,
      [&] { return WARPSTEP_REAL(cudaHostGetDevicePointer)(out, host, flags); },
      [&](Runtime& runtime) {
        const Allocation* allocation = runtime.allocations.containing(address_of(host));
        return allocation != nullptr && allocation->space == Space::pinned ? give(out, host) : cudaErrorInvalidValue;
      });
}

WARPSTEP_EXPORT cudaError_t cudaGetSymbolAddress(void** out, const void* symbol) {
  return simple_call(
      "cudaGetSymbolAddress", Effect::context, [&] { return WARPSTEP_REAL(cudaGetSymbolAddress)(out, symbol); },
      [&](Runtime& runtime) {
        const Address address = runtime.modules.symbol_address(symbol);
        return address != 0 ? give(out, pointer_to(address)) : cudaErrorInvalidSymbol;
      });
}

WARPSTEP_EXPORT cudaError_t cudaMemGetInfo(size_t* free_bytes, size_t* total_bytes) {
  return simple_call(
      "cudaMemGetInfo", Effect::context, [&] { return WARPSTEP_REAL(cudaMemGetInfo)(free_bytes, total_bytes); },
      [&](Runtime& runtime) {
        give(free_bytes, SimulatedMemory::capacity - runtime.simulated_memory.used());
        give(total_bytes, SimulatedMemory::capacity);
        return cudaSuccess;
      });
}
}
