// The preloaded library's state, and the frame that each CUDA call runs in.
#pragma once

#include <cuda_runtime_api.h>

#include <atomic>
#include <chrono>
#include <functional>
#include <optional>
#include <thread>

#include "runtime/gpu.h"
#include "runtime/launches.h"
#include "runtime/link.h"
#include "runtime/simulated_memory.h"

namespace warpstep::runtime {

struct Runtime {
  /// The one instance that the C entry points need. It is never destroyed: destructors may call CUDA until the end.
  static Runtime& instance();

  /// Asks the stepper, the first time, which device to use.
  protocol::DeviceAnswer choice();
  Profile profile() {
    return choice() == protocol::DeviceAnswer::simulator_windows ? Profile::windows : Profile::standard;
  }
  /// Starts the device and loads any new module.
  void prepare();

  std::recursive_mutex call_mutex;
  std::optional<protocol::DeviceAnswer> answer;
  std::optional<DeviceInfo> device;
  Allocations allocations;
  Modules modules;
  Guard guard{allocations};
  Launches launches{allocations, modules, guard};
  Status sticky_error = 0;
  std::map<std::thread::id, Status> last_errors;
  std::atomic<int> captures = 0;  ///< While a stream is captured, waiting for the device is illegal.
  std::atomic<int> resets = 0;
  /// From the first call of cuBLAS or its like, device memory may be read and written unseen.
  bool uses_gpu_library = false;

  SimulatedMemory simulated_memory{allocations};
  std::set<cudaStream_t> simulated_streams;
  std::map<cudaEvent_t, std::optional<std::chrono::steady_clock::time_point>> simulated_events;
  Address simulated_handles = 0x1000;
};

/// How a call relates to the device's work.
enum class Effect : std::uint8_t {
  query,    ///< Needs no context, so it works after a fault.
  context,  ///< Needs the context, and gives the device no work.
  enqueue,  ///< Gives the device work and returns.
  wait,     ///< Returns once earlier work is done, and reports its fault.
};

/// One call by the program: construct it, `perform` it, fill in the event, and return `finish()`.
class CallScope : private Inside {
 public:
  CallScope(const char* name, Effect effect, CallKind kind = CallKind::other);

  /// Runs one of the two, unless an earlier fault decides the answer. True when the call was made and succeeded.
  bool perform(const std::function<cudaError_t()>& on_gpu, const std::function<cudaError_t()>& on_simulator);
  /// Records the status as the last error, tells the stepper, and returns the status.
  cudaError_t finish();

  bool is_gpu() const { return runtime.device && runtime.device->kind == DeviceKind::gpu; }
  Status& last_error() { return runtime.last_errors[std::this_thread::get_id()]; }

  Runtime& runtime = Runtime::instance();
  protocol::CallMade event;

 private:
  std::scoped_lock<std::recursive_mutex> lock_{runtime.call_mutex};
  Guard::Lowered lowered_{runtime.guard};
  Effect effect_;
};

/// A whole call that has nothing to add to its event.
cudaError_t simple_call(const char* name, Effect effect, const std::function<cudaError_t()>& on_gpu,
                        const std::function<cudaError_t(Runtime&)>& on_simulator);

/// Stores a result through a pointer that the program gave.
template <class T>
cudaError_t give(T* out, const std::type_identity_t<T>& value) {
  if (out == nullptr) return cudaErrorInvalidValue;
  *out = value;
  return cudaSuccess;
}

}  // namespace warpstep::runtime
