// The calls that nvcc's generated code makes: registering device code, and the `<<< >>>` launch.
// Their declarations are in the toolkit's crt/host_runtime.h, which only nvcc can include.
#include "ptx/fatbin.h"
#include "runtime/runtime.h"

using namespace warpstep;
using namespace warpstep::runtime;

namespace {

/// A stack, because an argument of a launch may itself make a launch.
std::vector<LaunchCall>& configurations() {
  thread_local auto* stack = new std::vector<LaunchCall>;
  return *stack;
}

cudaError_t launch_kernel(const LaunchCall& call) {
  CallScope scope("cudaLaunchKernel", Effect::enqueue, CallKind::launch);
  Runtime& runtime = scope.runtime;
  const Launch& launch = scope.event.launch.emplace(runtime.launches.launch(
      call, runtime.device.value_or(DeviceInfo()), runtime.sticky_error, runtime.captures == 0));
  scope.event.call.status = launch.status;
  return scope.finish();
}

Modules& modules() { return Runtime::instance().modules; }

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" {

WARPSTEP_EXPORT void** __cudaRegisterFatBinary(void* wrapper) {
  const Inside inside;
  void** handle = WARPSTEP_REAL(__cudaRegisterFatBinary)(wrapper);
  modules().add_module(handle, ptx::find_ptx(wrapper));
  return handle;
}

WARPSTEP_EXPORT void __cudaRegisterFunction(void** handle, const char* host_function, char* device_function,
                                            const char* name, int thread_limit, uint3* thread, uint3* block,
                                            dim3* block_size, dim3* grid_size, int* warp_size) {
  const Inside inside;
  WARPSTEP_REAL(__cudaRegisterFunction)
  (handle, host_function, device_function, name, thread_limit, thread, block, block_size, grid_size, warp_size);
  modules().add_kernel(handle, host_function, name);
  send(protocol::StandIn{address_of(host_function)});
}

WARPSTEP_EXPORT void __cudaRegisterVar(void** handle, char* host_variable, char* device_address, const char* name,
                                       int is_extern, size_t size, int is_constant, int is_global) {
  const Inside inside;
  WARPSTEP_REAL(__cudaRegisterVar)
  (handle, host_variable, device_address, name, is_extern, size, is_constant, is_global);
  modules().add_symbol(handle, {name, is_constant != 0 ? Space::constant : Space::device, size, host_variable});
  send(protocol::StandIn{address_of(host_variable)});
}

WARPSTEP_EXPORT void __cudaRegisterManagedVar(void** handle, void** host_pointer, char* device_address,
                                              const char* name, int is_extern, size_t size, int is_constant,
                                              int is_global) {
  const Inside inside;
  WARPSTEP_REAL(__cudaRegisterManagedVar)
  (handle, host_pointer, device_address, name, is_extern, size, is_constant, is_global);
  modules().add_symbol(handle, {name, Space::managed, size, static_cast<void*>(host_pointer)});
  send(protocol::StandIn{address_of(static_cast<void*>(host_pointer))});
}

/// Called before the host first touches a __managed__ variable.
WARPSTEP_EXPORT char __cudaInitModule(void** handle) {
  const Inside inside;
  Runtime& runtime = Runtime::instance();
  const std::scoped_lock lock(runtime.call_mutex);
  const bool ready = runtime.choice() != protocol::DeviceAnswer::gpu || WARPSTEP_REAL(__cudaInitModule)(handle) != 0;
  runtime.prepare();
  return ready ? 1 : 0;
}

WARPSTEP_EXPORT unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t stream) {
  const Inside inside;
  configurations().push_back({.grid = grid, .block = block, .shared_bytes = shared_bytes, .stream = stream});
  return 0;
}

WARPSTEP_EXPORT cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared_bytes, void* stream) {
  const Inside inside;
  if (configurations().empty()) return cudaErrorMissingConfiguration;
  const LaunchCall call = configurations().back();
  configurations().pop_back();
  *grid = call.grid;
  *block = call.block;
  *shared_bytes = call.shared_bytes;
  *static_cast<cudaStream_t*>(stream) = call.stream;
  return cudaSuccess;
}

/// CUDA 13 launches by handle, and CUDA 12 by host function. Here the host function is the handle.
WARPSTEP_EXPORT cudaError_t __cudaGetKernel(const void** kernel, const void* host_function) {
  return give(kernel, host_function);
}

WARPSTEP_EXPORT cudaError_t __cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                                               size_t shared_bytes, cudaStream_t stream) {
  return launch_kernel({kernel, grid, block, arguments, shared_bytes, stream});
}

WARPSTEP_EXPORT cudaError_t cudaLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                                             size_t shared_bytes, cudaStream_t stream) {
  return launch_kernel({function, grid, block, arguments, shared_bytes, stream});
}
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
