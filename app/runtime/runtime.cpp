#include "runtime/runtime.h"

#include "model/names.h"
#include "runtime/simulated_properties.h"

namespace warpstep::runtime {
namespace {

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
    if (allocation != nullptr) send(protocol::SymbolLoaded{*allocation});
    return allocation;
  });
}

CallScope::CallScope(const char* name, Effect effect, CallKind kind) : event{{name, kind}}, effect_(effect) {
  runtime.prepare();
  if (effect == Effect::enqueue || effect == Effect::wait) runtime.launches.publish();
}

bool CallScope::perform(const std::function<cudaError_t()>& on_gpu, const std::function<cudaError_t()>& on_simulator) {
  Status& status = event.call.status;
  if (effect_ == Effect::enqueue && runtime.launches.unreported_fault() != 0) return false;
  if (effect_ == Effect::wait) {
    event.synchronised = true;
    if (const Status fault = runtime.launches.synchronise()) runtime.sticky_error = fault;
  }
  if (is_gpu()) {
    status = on_gpu();
  } else {
    status = effect_ != Effect::query && runtime.sticky_error != 0 ? runtime.sticky_error : on_simulator();
  }
  // A GPU may report a fault from any call that needs its context.
  if (status != 0 && status == runtime.launches.unreported_fault()) {
    runtime.launches.publish();
    runtime.sticky_error = runtime.launches.synchronise();
    event.synchronised = true;
  }
  return status == 0;
}

cudaError_t CallScope::finish() {
  const Status status = event.call.status;
  if (is_failure(status) && event.call.kind != CallKind::read_error) last_error() = status;
  event.errors = {last_error(), runtime.sticky_error};
  send(std::move(event));
  return static_cast<cudaError_t>(status);
}

cudaError_t simple_call(const char* name, Effect effect, const std::function<cudaError_t()>& on_gpu,
                        const std::function<cudaError_t(Runtime&)>& on_simulator) {
  CallScope scope(name, effect, effect == Effect::wait ? CallKind::wait : CallKind::other);
  scope.perform(on_gpu, [&] { return on_simulator(scope.runtime); });
  return scope.finish();
}

}  // namespace warpstep::runtime
