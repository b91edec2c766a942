// Copies and fills.
#include "runtime/runtime.h"

using namespace warpstep;
using namespace warpstep::runtime;

namespace {

/// A copy within the device returns at once, whatever the function is called.
Effect effect_of(cudaMemcpyKind kind) { return kind == cudaMemcpyDeviceToDevice ? Effect::enqueue : Effect::wait; }

/// `refusal` is the simulator's answer when the caller has already found the arguments wrong.
cudaError_t perform_copy(CallScope& scope, const Copy& copy, const std::function<cudaError_t()>& on_gpu,
                         cudaError_t refusal = cudaSuccess) {
  Runtime& runtime = scope.runtime;
  Call& call = scope.event.call;
  call.target = copy.target;
  call.source = copy.source;
  call.bytes = copy.width * copy.rows;
  call.direction = copy.kind;
  Allocation* source = runtime.allocations.containing(copy.source);
  const Allocation* target = runtime.allocations.containing(copy.target);
  if (source != nullptr) source->remove_fill();
  const bool succeeded =
      scope.perform(on_gpu, [&] { return refusal != cudaSuccess ? refusal : runtime.simulated_memory.copy(copy); });
  if (succeeded && target != nullptr) {
    for (std::uint64_t row = 0; row < copy.rows; ++row) {
      target->mark_written(copy.target + row * copy.target_pitch, copy.width, source,
                           copy.source + row * copy.source_pitch);
    }
    scope.event.changed.push_back(target->id);
  }
  return scope.finish();
}

cudaError_t copy_call(const char* name, Effect effect, const Copy& copy, const std::function<cudaError_t()>& on_gpu) {
  CallScope scope(name, effect, CallKind::copy);
  return perform_copy(scope, copy, on_gpu);
}

/// `side` is the end of the copy that is in the symbol; it holds the offset.
cudaError_t symbol_call(const char* name, const void* symbol, Address Copy::*side, Copy copy,
                        const std::function<cudaError_t()>& on_gpu) {
  CallScope scope(name, effect_of(copy.kind), CallKind::copy);
  const Address base = scope.runtime.modules.symbol_address(symbol);
  const cudaMemcpyKind across = side == &Copy::target ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost;
  const bool has_direction =
      copy.kind == across || copy.kind == cudaMemcpyDeviceToDevice || copy.kind == cudaMemcpyDefault;
  copy.*side += base;
  return perform_copy(scope, copy, on_gpu,
                      base == 0       ? cudaErrorInvalidSymbol
                      : has_direction ? cudaSuccess
                                      : cudaErrorInvalidMemcpyDirection);
}

cudaError_t fill_call(const char* name, void* target, int value, size_t bytes,
                      const std::function<cudaError_t()>& on_gpu) {
  CallScope scope(name, Effect::enqueue, CallKind::fill);
  const Address address = scope.event.call.target = address_of(target);
  scope.event.call.bytes = bytes;
  const Allocation* allocation = scope.runtime.allocations.containing(address);
  if (scope.perform(on_gpu, [&] { return scope.runtime.simulated_memory.fill(address, value, bytes); }) &&
      allocation != nullptr) {
    allocation->mark_written(address, bytes);
    scope.event.changed.push_back(allocation->id);
  }
  return scope.finish();
}

}  // namespace

extern "C" {

WARPSTEP_EXPORT cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return copy_call("cudaMemcpy", effect_of(kind), {address_of(to), address_of(from), bytes, kind},
                   [&] { return WARPSTEP_REAL(cudaMemcpy)(to, from, bytes, kind); });
}

WARPSTEP_EXPORT cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                                            cudaStream_t stream) {
  return copy_call("cudaMemcpyAsync", Effect::enqueue, {address_of(to), address_of(from), bytes, kind},
                   [&] { return WARPSTEP_REAL(cudaMemcpyAsync)(to, from, bytes, kind, stream); });
}

WARPSTEP_EXPORT cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                                         size_t rows, cudaMemcpyKind kind) {
  return copy_call("cudaMemcpy2D", effect_of(kind),
                   {address_of(to), address_of(from), width, kind, rows, to_pitch, from_pitch},
                   [&] { return WARPSTEP_REAL(cudaMemcpy2D)(to, to_pitch, from, from_pitch, width, rows, kind); });
}

WARPSTEP_EXPORT cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset,
                                               cudaMemcpyKind kind) {
  return symbol_call("cudaMemcpyToSymbol", symbol, &Copy::target, {offset, address_of(from), bytes, kind},
                     [&] { return WARPSTEP_REAL(cudaMemcpyToSymbol)(symbol, from, bytes, offset, kind); });
}

WARPSTEP_EXPORT cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset,
                                                 cudaMemcpyKind kind) {
  return symbol_call("cudaMemcpyFromSymbol", symbol, &Copy::source, {address_of(to), offset, bytes, kind},
                     [&] { return WARPSTEP_REAL(cudaMemcpyFromSymbol)(to, symbol, bytes, offset, kind); });
}

WARPSTEP_EXPORT cudaError_t cudaMemset(void* target, int value, size_t bytes) {
  return fill_call("cudaMemset", target, value, bytes, [&] { return WARPSTEP_REAL(cudaMemset)(target, value, bytes); });
}

WARPSTEP_EXPORT cudaError_t cudaMemsetAsync(void* target, int value, size_t bytes, cudaStream_t stream) {
  return fill_call("cudaMemsetAsync", target, value, bytes,
                   [&] { return WARPSTEP_REAL(cudaMemsetAsync)(target, value, bytes, stream); });
}
}
