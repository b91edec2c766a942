// Asking about the device, waiting for it, resetting it, and reading its errors.
#include <utility>

#include "runtime/runtime.h"
#include "runtime/simulated_properties.h"

using namespace warpstep;
using namespace warpstep::runtime;

namespace {

/// The runtime's own calls have cleared the real last error at times, so the answer comes from the record of the codes
/// that the program's calls returned.
cudaError_t read_error(const char* name, bool clears) {
  CallScope scope(name, Effect::query, CallKind::read_error);
  scope.event.call.status = scope.last_error();
  if (clears) scope.last_error() = cudaSuccess;
  if (clears && scope.is_gpu()) WARPSTEP_REAL(cudaGetLastError)();
  return scope.finish();
}

cudaError_t check_device(int device) { return device == 0 ? cudaSuccess : cudaErrorInvalidDevice; }

}  // namespace

extern "C" {

WARPSTEP_EXPORT cudaError_t cudaGetLastError() { return read_error("cudaGetLastError", true); }
WARPSTEP_EXPORT cudaError_t cudaPeekAtLastError() { return read_error("cudaPeekAtLastError", false); }

WARPSTEP_EXPORT cudaError_t cudaDeviceSynchronize() {
  return simple_call("cudaDeviceSynchronize", Effect::wait, WARPSTEP_REAL(cudaDeviceSynchronize),
                     [](Runtime&) { return cudaSuccess; });
}

WARPSTEP_EXPORT cudaError_t cudaDeviceReset() {
  CallScope scope("cudaDeviceReset", Effect::query);
  Runtime& runtime = scope.runtime;
  runtime.launches.publish();
  scope.event.synchronised = true;
  // After a fault, an H100 accepts the reset and then calls the device unavailable.
  if (runtime.launches.synchronise() != 0 || runtime.sticky_error != 0)
    runtime.sticky_error = cudaErrorDevicesUnavailable;
  scope.perform(WARPSTEP_REAL(cudaDeviceReset), [] { return cudaSuccess; });
  while (runtime.allocations.begin() != runtime.allocations.end()) {
    const Allocation& allocation = runtime.allocations.begin()->second;
    scope.event.released.push_back(allocation.id);
    if (!scope.is_gpu()) runtime.simulated_memory.release(allocation);
    runtime.allocations.remove(allocation.range.begin);
  }
  runtime.modules.unload();
  ++runtime.resets;
  return scope.finish();
}

WARPSTEP_EXPORT cudaError_t cudaGetDeviceCount(int* count) {
  return simple_call(
      "cudaGetDeviceCount", Effect::query, [&] { return WARPSTEP_REAL(cudaGetDeviceCount)(count); },
      [&](Runtime&) { return give(count, 1); });
}

WARPSTEP_EXPORT cudaError_t cudaGetDevice(int* device) {
  return simple_call(
      "cudaGetDevice", Effect::query, [&] { return WARPSTEP_REAL(cudaGetDevice)(device); },
      [&](Runtime&) { return give(device, 0); });
}

WARPSTEP_EXPORT cudaError_t cudaSetDevice(int device) {
  return simple_call(
      "cudaSetDevice", Effect::query, [&] { return WARPSTEP_REAL(cudaSetDevice)(device); },
      [&](Runtime&) { return check_device(device); });
}

WARPSTEP_EXPORT cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  return simple_call(
      "cudaGetDeviceProperties", Effect::query,
      [&] { return WARPSTEP_REAL(cudaGetDeviceProperties)(properties, device); },
      [&](Runtime& runtime) {
        return device == 0 ? give(properties, simulated_properties(runtime.profile())) : cudaErrorInvalidDevice;
      });
}

WARPSTEP_EXPORT cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  return simple_call(
      "cudaDeviceGetAttribute", Effect::query,
      [&] { return WARPSTEP_REAL(cudaDeviceGetAttribute)(value, attribute, device); },
      [&](Runtime& runtime) {
        const auto answer = simulated_attribute(attribute, runtime.profile());
        if (!answer) stop_unsupported({"`cudaDeviceGetAttribute` for attribute " + std::to_string(attribute)});
        return device == 0 ? give(value, *answer) : cudaErrorInvalidDevice;
      });
}

WARPSTEP_EXPORT cudaError_t cudaDriverGetVersion(int* version) {
  return simple_call(
      "cudaDriverGetVersion", Effect::query, [&] { return WARPSTEP_REAL(cudaDriverGetVersion)(version); },
      [&](Runtime&) { return give(version, CUDART_VERSION); });
}

WARPSTEP_EXPORT cudaError_t cudaRuntimeGetVersion(int* version) {
  return simple_call(
      "cudaRuntimeGetVersion", Effect::query, [&] { return WARPSTEP_REAL(cudaRuntimeGetVersion)(version); },
      [&](Runtime&) { return give(version, CUDART_VERSION); });
}
}
