// Streams and events. The simulator runs all work in the order of the calls, which is one order that CUDA allows, and
// waiting for any stream or event counts as waiting for all.
#include "runtime/runtime.h"

using namespace warpstep;
using namespace warpstep::runtime;

namespace {

cudaError_t check_stream(const Runtime& runtime, cudaStream_t stream) {
  const bool is_built_in = stream == nullptr || stream == cudaStreamLegacy || stream == cudaStreamPerThread;
  return is_built_in || runtime.simulated_streams.contains(stream) ? cudaSuccess : cudaErrorInvalidResourceHandle;
}

cudaError_t check_event(const Runtime& runtime, cudaEvent_t event) {
  return runtime.simulated_events.contains(event) ? cudaSuccess : cudaErrorInvalidResourceHandle;
}

cudaError_t create_stream(Runtime& runtime, cudaStream_t* out) {
  auto* stream = reinterpret_cast<cudaStream_t>(++runtime.simulated_handles);
  runtime.simulated_streams.insert(stream);
  return give(out, stream);
}

cudaError_t create_event(Runtime& runtime, cudaEvent_t* out) {
  auto* event = reinterpret_cast<cudaEvent_t>(++runtime.simulated_handles);
  runtime.simulated_events[event] = std::nullopt;
  return give(out, event);
}

}  // namespace

extern "C" {

WARPSTEP_EXPORT cudaError_t cudaStreamCreate(cudaStream_t* out) {
  return simple_call(
      "cudaStreamCreate", Effect::context, [&] { return WARPSTEP_REAL(cudaStreamCreate)(out); },
      [&](Runtime& runtime) { return create_stream(runtime, out); });
}

WARPSTEP_EXPORT cudaError_t cudaStreamCreateWithFlags(cudaStream_t* out, unsigned flags) {
  return simple_call(
      "cudaStreamCreateWithFlags", Effect::context,
      [&] { return WARPSTEP_REAL(cudaStreamCreateWithFlags)(out, flags); },
      [&](Runtime& runtime) { return create_stream(runtime, out); });
}

WARPSTEP_EXPORT cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return simple_call(
      "cudaStreamDestroy", Effect::enqueue, [&] { return WARPSTEP_REAL(cudaStreamDestroy)(stream); },
      [&](Runtime& runtime) {
        return runtime.simulated_streams.erase(stream) != 0 ? cudaSuccess : cudaErrorInvalidResourceHandle;
      });
}

WARPSTEP_EXPORT cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return simple_call(
      "cudaStreamSynchronize", Effect::wait, [&] { return WARPSTEP_REAL(cudaStreamSynchronize)(stream); },
      [&](Runtime& runtime) { return check_stream(runtime, stream); });
}

WARPSTEP_EXPORT cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return simple_call(
      "cudaStreamQuery", Effect::wait, [&] { return WARPSTEP_REAL(cudaStreamQuery)(stream); },
      [&](Runtime& runtime) { return check_stream(runtime, stream); });
}

WARPSTEP_EXPORT cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  return simple_call(
      "cudaStreamWaitEvent", Effect::enqueue, [&] { return WARPSTEP_REAL(cudaStreamWaitEvent)(stream, event, flags); },
      [&](Runtime& runtime) { return std::max(check_stream(runtime, stream), check_event(runtime, event)); });
}

WARPSTEP_EXPORT cudaError_t cudaEventCreate(cudaEvent_t* out) {
  return simple_call(
      "cudaEventCreate", Effect::context, [&] { return WARPSTEP_REAL(cudaEventCreate)(out); },
      [&](Runtime& runtime) { return create_event(runtime, out); });
}

WARPSTEP_EXPORT cudaError_t cudaEventCreateWithFlags(cudaEvent_t* out, unsigned flags) {
  return simple_call(
      "cudaEventCreateWithFlags", Effect::context, [&] { return WARPSTEP_REAL(cudaEventCreateWithFlags)(out, flags); },
      [&](Runtime& runtime) { return create_event(runtime, out); });
}

WARPSTEP_EXPORT cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return simple_call(
      "cudaEventDestroy", Effect::context, [&] { return WARPSTEP_REAL(cudaEventDestroy)(event); },
      [&](Runtime& runtime) {
        return runtime.simulated_events.erase(event) != 0 ? cudaSuccess : cudaErrorInvalidResourceHandle;
      });
}

WARPSTEP_EXPORT cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return simple_call(
      "cudaEventRecord", Effect::enqueue, [&] { return WARPSTEP_REAL(cudaEventRecord)(event, stream); },
      [&](Runtime& runtime) {
        const cudaError_t status = std::max(check_stream(runtime, stream), check_event(runtime, event));
        if (status == cudaSuccess) runtime.simulated_events[event] = std::chrono::steady_clock::now();
        return status;
      });
}

WARPSTEP_EXPORT cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return simple_call(
      "cudaEventSynchronize", Effect::wait, [&] { return WARPSTEP_REAL(cudaEventSynchronize)(event); },
      [&](Runtime& runtime) { return check_event(runtime, event); });
}

WARPSTEP_EXPORT cudaError_t cudaEventQuery(cudaEvent_t event) {
  return simple_call(
      "cudaEventQuery", Effect::wait, [&] { return WARPSTEP_REAL(cudaEventQuery)(event); },
      [&](Runtime& runtime) { return check_event(runtime, event); });
}

WARPSTEP_EXPORT cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return simple_call(
      "cudaEventElapsedTime", Effect::context,
      [&] { return WARPSTEP_REAL(cudaEventElapsedTime)(milliseconds, start, end); },
      [&](Runtime& runtime) {
        if (check_event(runtime, start) != cudaSuccess || check_event(runtime, end) != cudaSuccess) {
          return cudaErrorInvalidResourceHandle;
        }
        const auto from = runtime.simulated_events[start];
        const auto to = runtime.simulated_events[end];
        if (!from || !to) return cudaErrorInvalidResourceHandle;
        return give(milliseconds, std::chrono::duration<float, std::milli>(*to - *from).count());
      });
}
}
