#include "runtime/api/other.h"

#include <algorithm>
#include <string_view>

#include "runtime/runtime.h"

namespace warpstep::runtime {
namespace {

bool mentions(std::string_view name, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return name.find(part) != std::string_view::npos; });
}

/// These change only how fast a program runs, so the simulator accepts them and does nothing.
bool is_hint(std::string_view name) {
  return mentions(name, {"MemPrefetchAsync", "MemAdvise", "SetCacheConfig", "SetSharedMemConfig", "cudaProfiler",
                         "cudaSetDeviceFlags"});
}

}  // namespace

int other_call(const char* name, const std::array<Word, 6>& registers, const StackWords& stack) {
  // What the call does is unknown, so it is taken to do the most that its name allows. Counting it as a wait can only
  // hide a missing synchronisation, never invent one.
  const bool does_work =
      !is_hint(name) && mentions(name, {"Launch", "Memcpy", "Memset", "Free", "Synchronize", "Attach"});
  CallScope scope(name, does_work ? Effect::wait : Effect::context);
  Runtime& runtime = scope.runtime;
  const auto on_gpu = [&] {
    if (does_work) runtime.launches.remove_fills();
    using Function = cudaError_t (*)(Word, Word, Word, Word, Word, Word, StackWords);
    const auto [a, b, c, d, e, f] = registers;
    return reinterpret_cast<Function>(dlsym(RTLD_NEXT, name))(a, b, c, d, e, f, stack);
  };
  const bool succeeded = scope.perform(on_gpu, [&] {
    if (!is_hint(name)) stop_unsupported({"`" + std::string(name) + "`"});
    return cudaSuccess;
  });
  if (does_work) scope.event.changed = runtime.launches.assume_all_written();
  if (mentions(name, {"alloc", "Alloc", "Register", "Mapped", "Ipc"})) runtime.launches.distrust_allocations();
  if (succeeded && mentions(name, {"BeginCapture"})) ++runtime.captures;
  if (runtime.captures > 0 && mentions(name, {"EndCapture"})) --runtime.captures;
  return scope.finish();
}

}  // namespace warpstep::runtime
