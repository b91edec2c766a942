#include "preload/runtime/runtime.h"

#include "core/base/names.h"
#include "preload/runtime/simulated_properties.h"

namespace warpstep::runtime {
namespace {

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

DeviceInfo start_gpu() {
  cudaDeviceProp properties{};
  quietly(WARPSTEP_REAL(cudaGetDeviceProperties)(&properties, 0));
  return describe_device(DeviceKind::gpu, properties);
}

Allocation* place_symbol(Runtime& runtime, DeviceKind device, const Symbol& symbol) {
  const std::string name = readable_name(symbol.name);
  if (device == DeviceKind::simulator) {
    Allocation* allocation = runtime.simulated_memory.allocate(symbol.space, symbol.size, name);
    if (allocation != nullptr && symbol.space == Space::managed) {
      *static_cast<void**>(symbol.host_variable) = pointer_to(allocation->range.begin);
    }
    return allocation;
  }
  void* address = nullptr;
  if (symbol.space == Space::managed) {
    // Creating the context sets the host's pointer.
    quietly(WARPSTEP_REAL(cudaFree)(nullptr));
    address = *static_cast<void**>(symbol.host_variable);
  } else {
    quietly(WARPSTEP_REAL(cudaGetSymbolAddress)(&address, symbol.host_variable));
  }
  return address == nullptr ? nullptr
                            : &runtime.allocations.add(symbol.space, {address_of(address), symbol.size}, name);
}

}  // namespace

Runtime& Runtime::instance() {
  static Runtime& runtime = *new Runtime;
  return runtime;
}

protocol::DeviceAnswer Runtime::choice() {
  if (!answer) answer = static_cast<protocol::DeviceAnswer>(send(protocol::ChooseDevice()));
  return *answer;
}

void Runtime::prepare() {
  if (!device) {
    device = choice() == protocol::DeviceAnswer::gpu
                 ? start_gpu()
                 : describe_device(DeviceKind::simulator, simulated_properties(profile()));
    send(protocol::DeviceChosen{*device});
  }
  modules.load(device->kind, [&, kind = device->kind](const Symbol& symbol) {
    Allocation* allocation = place_symbol(*this, kind, symbol);
    if (allocation == nullptr) return allocation;
    if (symbol.space != Space::managed) allocation->stand_in = address_of(symbol.host_variable);
    send(protocol::SymbolLoaded{*allocation});
    return allocation;
  });
}

}  // namespace warpstep::runtime
