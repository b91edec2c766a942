// The calls that nvcc's generated code makes to register device code.
// Their declarations are in the toolkit's crt/host_runtime.h, which only nvcc can include.
#include "core/ptx/parser.h"
#include "preload/runtime/runtime.h"

using namespace warpstep;
using namespace warpstep::runtime;

namespace {

Modules& modules() { return Runtime::instance().modules; }

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" {

WARPSTEP_EXPORT void** __cudaRegisterFatBinary(void* wrapper) {
  const InsideRuntime inside;
  void** handle = WARPSTEP_REAL(__cudaRegisterFatBinary)(wrapper);
  modules().add_module(handle, ptx::find_ptx(wrapper));
  return handle;
}

WARPSTEP_EXPORT void __cudaRegisterFunction(void** handle, const char* host_function, char* device_function,
                                            const char* name, int thread_limit, uint3* thread, uint3* block,
                                            dim3* block_size, dim3* grid_size, int* warp_size) {
  const InsideRuntime inside;
  WARPSTEP_REAL(__cudaRegisterFunction)
  (handle, host_function, device_function, name, thread_limit, thread, block, block_size, grid_size, warp_size);
  modules().add_kernel(handle, host_function, name);
  send(protocol::StandIn{address_of(host_function)});
}

WARPSTEP_EXPORT void __cudaRegisterVar(void** handle, char* host_variable, char* device_address, const char* name,
                                       int is_extern, size_t size, int is_constant, int is_global) {
  const InsideRuntime inside;
  WARPSTEP_REAL(__cudaRegisterVar)
  (handle, host_variable, device_address, name, is_extern, size, is_constant, is_global);
  modules().add_symbol(handle, {name, is_constant != 0 ? Space::constant : Space::device, size, host_variable});
  send(protocol::StandIn{address_of(host_variable)});
}

WARPSTEP_EXPORT void __cudaRegisterManagedVar(void** handle, void** host_pointer, char* device_address,
                                              const char* name, int is_extern, size_t size, int is_constant,
                                              int is_global) {
  const InsideRuntime inside;
  WARPSTEP_REAL(__cudaRegisterManagedVar)
  (handle, host_pointer, device_address, name, is_extern, size, is_constant, is_global);
  modules().add_symbol(handle, {name, Space::managed, size, static_cast<void*>(host_pointer)});
  send(protocol::StandIn{address_of(static_cast<void*>(host_pointer))});
}

/// Called before the host first touches a __managed__ variable.
WARPSTEP_EXPORT char __cudaInitModule(void** handle) {
  const InsideRuntime inside;
  Runtime& runtime = Runtime::instance();
  const std::scoped_lock lock(runtime.call_mutex);
  const bool ready = runtime.choice() != protocol::DeviceAnswer::gpu || WARPSTEP_REAL(__cudaInitModule)(handle) != 0;
  runtime.prepare();
  return ready ? 1 : 0;
}
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
