#include "preload/runtime/api/libraries.h"

#include <string_view>

#include "preload/runtime/call_scope.h"

namespace warpstep::runtime {
namespace {

int pass_on(const char* name, const std::array<Word, 6>& registers, const StackWords& stack) {
  void* found = dlsym(RTLD_NEXT, name);
  // libcudart loads the driver privately, which hides it from that search.
  if (void* driver = found == nullptr ? dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD) : nullptr)
    found = dlsym(driver, name);
  if (found == nullptr) return cudaErrorSymbolNotFound;
  return call_with(found, registers, stack);
}

/// The headers add a version to the name that the learner wrote.
std::string as_written(std::string_view name) { return std::string(name.substr(0, name.find("_v"))); }

}  // namespace

int library_call(const char* name, const char* library, const std::array<Word, 6>& registers, const StackWords& stack) {
  if (LaunchView::any()) return pass_on(name, registers, stack);
  const CallScope scope(name, Effect::enqueue);
  if (!scope.is_gpu()) stop_unsupported({std::string(library) + " (`" + as_written(name) + "`)"});
  Runtime& runtime = scope.runtime;
  runtime.uses_gpu_library = true;
  runtime.launches.remove_fills();
  const int status = pass_on(name, registers, stack);
  runtime.launches.assume_all_written();
  runtime.launches.distrust_allocations();
  return status;
}

}  // namespace warpstep::runtime
