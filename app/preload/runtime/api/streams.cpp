// Streams, and host functions in them.
#include "preload/runtime/api/nodes.h"

#include <algorithm>

using namespace warpstep;
using namespace warpstep::runtime;

namespace {

constexpr int least_priority = 0;
constexpr int greatest_priority = -5;

cudaError_t create(const char* name, cudaStream_t* out, Streams::Properties properties,
                   const std::function<cudaError_t()>& on_gpu) {
  CallScope scope(name, Effect::context);
  const auto on_simulator = [&] {
    return properties.flags > cudaStreamNonBlocking ? cudaErrorInvalidValue
                                                    : give(out, scope.runtime.make_handle<cudaStream_t>());
  };
  if (scope.perform(on_gpu, on_simulator)) {
    scope.runtime.streams.create(*out, properties);
    scope.name_stream(*out);
    scope.event.call.source = address_of(static_cast<void*>(out));
    scope.event.call.order.action = StreamAction::create_stream;
  }
  return scope.finish();
}

/// A query waits too, so that its answer does not depend on how long anything took. With an `action`, only Warpstep
/// waits, to carry that out.
cudaError_t wait_for(const char* name, cudaStream_t stream, StreamAction action = StreamAction::none) {
  stream = resolve_default(stream);
  CallScope scope(name, Effect::wait, CallKind::wait);
  scope.use_stream(stream);
  const bool is_own = action != StreamAction::none;
  const auto on_gpu = [&] {
    // Warpstep's own wait must not spoil the capture of another stream.
    cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
    if (is_own) WARPSTEP_REAL(cudaThreadExchangeStreamCaptureMode)(&mode);
    const cudaError_t status = WARPSTEP_REAL(cudaStreamSynchronize)(stream);
    if (is_own) WARPSTEP_REAL(cudaThreadExchangeStreamCaptureMode)(&mode);
    return status;
  };
  if (scope.perform(on_gpu, [&] { return is_own ? cudaSuccess : scope.runtime.graphs.admit_unsafe(); }) && is_own)
    scope.report_queued(action);
  return scope.finish();
}

template <class T>
cudaError_t give_property(Runtime& runtime, cudaStream_t stream, T* out, T Streams::Properties::*property) {
  if (!runtime.streams.exists(stream)) return cudaErrorInvalidResourceHandle;
  return give(out, runtime.streams.properties(runtime.streams.id_of(stream)).*property);
}

cudaError_t give_priorities(int* least, int* greatest) {
  give(least, least_priority);
  give(greatest, greatest_priority);
  return cudaSuccess;
}

}  // namespace

Node warpstep::runtime::host_node(const char* name, cudaHostFn_t function, void* data) {
  return [=](cudaStream_t stream) {
    const cudaError_t status = wait_for(name, stream, StreamAction::host_function);
    if (status == cudaSuccess) function(data);
    return status;
  };
}

extern "C" {

WARPSTEP_EXPORT cudaError_t cudaStreamCreate(cudaStream_t* out) {
  return create("cudaStreamCreate", out, {}, [&] { return WARPSTEP_REAL(cudaStreamCreate)(out); });
}

WARPSTEP_EXPORT cudaError_t cudaStreamCreateWithFlags(cudaStream_t* out, unsigned flags) {
  return create("cudaStreamCreateWithFlags", out, {flags},
                [&] { return WARPSTEP_REAL(cudaStreamCreateWithFlags)(out, flags); });
}

WARPSTEP_EXPORT cudaError_t cudaStreamCreateWithPriority(cudaStream_t* out, unsigned flags, int priority) {
  return create("cudaStreamCreateWithPriority", out, {flags, std::clamp(priority, greatest_priority, least_priority)},
                [&] { return WARPSTEP_REAL(cudaStreamCreateWithPriority)(out, flags, priority); });
}

WARPSTEP_EXPORT cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  CallScope scope("cudaStreamDestroy", Effect::context);
  Streams& streams = scope.runtime.streams;
  const bool is_own =
      streams.exists(stream) && stream != nullptr && stream != cudaStreamLegacy && stream != cudaStreamPerThread;
  if (scope.perform([&] { return WARPSTEP_REAL(cudaStreamDestroy)(stream); },
                    [&] { return is_own ? cudaSuccess : cudaErrorInvalidResourceHandle; })) {
    streams.destroy(stream);
  }
  return scope.finish();
}

WARPSTEP_EXPORT cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return wait_for("cudaStreamSynchronize", stream);
}

WARPSTEP_EXPORT cudaError_t cudaStreamQuery(cudaStream_t stream) { return wait_for("cudaStreamQuery", stream); }

WARPSTEP_EXPORT cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* out) {
  return WARPSTEP_PASS(cudaStreamGetFlags, Effect::context, (stream, out),
                       give_property(runtime, stream, out, &Streams::Properties::flags));
}

WARPSTEP_EXPORT cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* out) {
  return WARPSTEP_PASS(cudaStreamGetPriority, Effect::context, (stream, out),
                       give_property(runtime, stream, out, &Streams::Properties::priority));
}

WARPSTEP_EXPORT cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  return WARPSTEP_PASS(cudaDeviceGetStreamPriorityRange, Effect::context, (least, greatest),
                       give_priorities(least, greatest));
}

WARPSTEP_EXPORT cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
  return run_or_capture(
      "cudaLaunchHostFunc", stream,
      [&](cudaStream_t queue) { return WARPSTEP_REAL(cudaLaunchHostFunc)(queue, function, data); },
      host_node("cudaLaunchHostFunc", function, data));
}

WARPSTEP_EXPORT cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* data,
                                                  unsigned flags) {
  if (flags != 0) return WARPSTEP_INVALID(cudaStreamAddCallback, (stream, callback, data, flags));
  // Unlike a host function, it is called after a fault too, and told of it.
  const Status earlier_fault = Runtime::instance().sticky_error;
  const cudaError_t status = wait_for("cudaStreamAddCallback", stream, StreamAction::host_function);
  if (status == cudaSuccess || Runtime::instance().sticky_error != earlier_fault) callback(stream, status, data);
  return status;
}
}
