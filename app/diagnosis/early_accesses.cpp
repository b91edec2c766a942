// The host used managed memory without waiting for a launch.
#include <fmt/format.h>

#include "diagnosis/causes.h"

namespace warpstep::diagnosis {
namespace {

std::string name_at(const Evidence& evidence, const EarlyAccess& access) {
  for (const PointerUse& use : evidence.uses_on(access.location)) {
    if (use.address && access.address - *use.address < use.value.type->target->size) return "`" + use.expression + "`";
  }
  const Region* block = evidence.now().region_at(access.address);
  if (block == nullptr || block->name.empty() || block->type->size == 0) return "managed memory";
  return "`" + element_path(*block, (access.address - block->range.begin) / block->type->size) + "`";
}

}  // namespace

Finding explain_early_access(const Evidence& evidence, const EarlyAccess& access) {
  const Step& step = evidence.now();
  const Launch* launch = evidence.find_launch(access.launch);
  if (launch == nullptr && !step.in_flight.empty()) launch = step.in_flight.back().get();
  const std::string kernel = launch != nullptr ? "`" + launch->kernel + "`" : "a kernel";
  const std::string name = name_at(evidence, access);

  Finding finding{.kind = "missing-sync",
                  .location = access.location,
                  .fix = "Call `cudaDeviceSynchronize()` between the launch and this line."};
  if (access.fatal) {
    finding.message = fmt::format(
        "The host touches {} while {} may still be running. Where `concurrentManagedAccess` is 0, as on Windows, all "
        "managed memory belongs to the GPU until the host has waited, so the program crashes.",
        name, kernel);
  } else {
    finding.message = fmt::format("The host {} {} while {} may still be {} it.",
                                  access.access == AccessKind::read ? "reads" : "writes", name, kernel,
                                  access.kernel_writes ? "writing" : "reading");
    finding.message += evidence.device.kind == DeviceKind::gpu
                           ? " In this run the kernel had finished, because Warpstep waited for it; on its own the "
                             "program may see old values."
                           : " On Linux that gives old or half-written values, with no error.";
    finding.message += " On Windows it is a crash.";
  }
  if (launch != nullptr)
    finding.related.push_back({launch->location, "this launch returns at once, and nothing waits for it"});
  if (const Region* block = step.region_at(access.address)) finding.regions.push_back(block->id);
  return finding;
}

}  // namespace warpstep::diagnosis
