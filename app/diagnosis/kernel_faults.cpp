// Why a kernel touched memory that it should not have, in the names of the kernel's own parameters.
#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <ranges>
#include <set>

#include "diagnosis/causes.h"
#include "diagnosis/error_codes.h"

namespace warpstep::diagnosis {
namespace {

/// A pointer that the kernel could reach from its parameters.
struct Route {
  std::string path;
  Value value;
  Pointer pointer;
};

/// The latest step that shows the launch's parameters.
const Step& step_with_parameters(const Evidence& evidence, const Launch& launch) {
  for (const auto& step : evidence.steps | std::views::reverse) {
    const auto is_own = [&](const Region& region) {
      return region.space == Space::parameter && region.created == launch.location;
    };
    if (std::ranges::any_of(step->regions, is_own)) return *step;
    if (std::ranges::any_of(step->launches, [&](const auto& made) { return made.get() == &launch; })) break;
  }
  return evidence.now();
}

std::vector<Route> find_routes(const Step& step, const Launch& launch) {
  std::vector<Route> routes;
  std::deque<std::pair<const Region*, Region>> queue;  // Each with a copy that has the kernel's name for it.
  std::set<RegionId> seen;
  for (const Region& region : step.regions) {
    const bool is_symbol = region.is_variable && is_cuda_space(region.space);
    if (is_symbol || (region.space == Space::parameter && region.created == launch.location))
      queue.emplace_back(&region, region);
  }
  for (; !queue.empty(); queue.pop_front()) {
    const auto& [original, renamed] = queue.front();
    for_each_pointer(renamed, [&, original = original](const Value& value, const std::string& path) {
      const Pointer pointer = follow(step, value);
      routes.push_back({path, {original, value.offset, value.type}, pointer});
      if (pointer.state != PointerState::valid || !is_cuda_space(pointer.target->space) ||
          !seen.insert(pointer.target->id).second)
        return;
      Region& next = queue.emplace_back(pointer.target, *pointer.target).second;
      next.name = path;
      next.is_variable = value.type->kind == TypeKind::reference && next.count() == 1;
    });
  }
  return routes;
}

/// The route whose pointer most likely gave the address. Without any, the nearest allocation stands in.
std::optional<Route> nearest_route(const Step& step, const Launch& launch, Address address) {
  std::vector<Route> routes = find_routes(step, launch);
  for (const Region& region : step.regions) {
    if (region.space == Space::parameter || region.name.empty()) continue;
    routes.push_back({region.name, {}, classify(step, region.range.begin)});
  }
  const auto distance = [&](const Route& route) {
    const AddressRange range =
        route.pointer.target != nullptr ? route.pointer.target->range : AddressRange{route.pointer.address, 1};
    const std::uint64_t outside = range.contains(address) ? 0
                                  : address < range.begin ? range.begin - address
                                                          : address - range.end() + 1;
    // What the kernel was given wins over a mere neighbour, unless that holds the address and no route comes close.
    const bool is_given = route.value.region != nullptr;
    const bool is_close =
        outside <=
        (route.pointer.target != nullptr && is_host_only(route.pointer.target->space) ? 0 : range.size + (1U << 20U));
    return std::tuple(is_given && is_close ? 0
                      : outside == 0       ? 1
                      : is_given           ? 2
                                           : 3,
                      outside, address - route.pointer.address);
  };
  const auto nearest = std::ranges::min_element(routes, {}, distance);
  return nearest == routes.end() ? std::nullopt : std::optional(*nearest);
}

std::string index_text(Dim3 index, Dim3 shape) {
  if (shape.z > 1) return fmt::format("({}, {}, {})", index.x, index.y, index.z);
  return shape.y > 1 ? fmt::format("({}, {})", index.x, index.y) : std::to_string(index.x);
}

/// "thread 250 of block 0 reads"
std::string actor(const Launch& launch, const StrayAccess& stray) {
  return fmt::format("thread {} of block {} {}", index_text(stray.thread, launch.shape.block),
                     index_text(stray.block, launch.shape.grid), stray.access == AccessKind::read ? "reads" : "writes");
}

Finding explain_host_pointer(const Evidence& evidence, const Launch& launch, const StrayAccess& stray,
                             const Route& route) {
  const Region* target = route.pointer.target;
  const Region* holder = route.value.region;
  const bool is_reference = holder != nullptr && route.value.type->kind == TypeKind::reference;
  Finding finding{.kind = "device-reads-host-memory",
                  .message = fmt::format("`{}` {} {}, which the GPU cannot reach, but {} it in `{}`.", route.path,
                                         is_reference ? "refers to" : "points to",
                                         target != nullptr ? evidence.origin(*target) : "ordinary host memory",
                                         actor(launch, stray), launch.kernel),
                  .fix =
                      "Allocate it with `cudaMallocManaged`; or use `cudaMalloc` and `cudaMemcpy`, and give the kernel "
                      "the device pointer."};
  if (target != nullptr) {
    finding.regions.push_back(target->id);
    if (target->created.known()) finding.related.push_back({target->created, "this is host memory"});
  }
  if (is_reference)
    finding.fix = fmt::format(
        "Take `{}` by value, so that the kernel gets its own copy; or keep the object in managed memory.", route.path);
  if (holder != nullptr && is_cuda_space(holder->space)) {
    finding.message +=
        fmt::format(" The pointer itself is in {} memory, but that does not carry over to what it points to.",
                    space_name(holder->space));
    finding.regions.push_back(holder->id);
  }
  if (launch.run && launch.run->fault == 0 && evidence.device.pageable_memory_access) {
    finding.message += " It worked here only because this system has `pageableMemoryAccess`; on most it is error 700.";
  }
  return finding;
}

Finding explain_out_of_bounds(const Launch& launch, const StrayAccess& stray, const Route& route) {
  const Region& block = *route.pointer.target;
  const Type* pointee = route.value.type != nullptr ? route.value.type->target : block.type;
  const auto size = static_cast<std::int64_t>(std::max<std::uint64_t>(pointee->size, 1));
  const auto offset = static_cast<std::int64_t>(stray.address - route.pointer.address);
  Finding finding{
      .kind = "out-of-bounds",
      .message = fmt::format("`{}` {} {}, but {} `{}[{}]`.", route.path,
                             route.pointer.address == block.range.begin ? "holds" : "points into", holding(block),
                             actor(launch, stray), route.path, (offset < 0 ? offset - size + 1 : offset) / size),
      .fix =
          "Keep each thread's index inside the buffer, with a guard such as `if (i < n)`, and check that the size is "
          "in bytes.",
      .regions = {block.id}};
  if (stray.count > 1)
    finding.message += fmt::format(" This line makes {} like it.", counted(stray.count - 1, "more access"));
  if (!stray.fatal) finding.message += " The GPU reports no error for an access this close.";
  if (block.created.known())
    finding.related.push_back({block.created, fmt::format("{} are allocated here", format_bytes(block.range.size))});
  return finding;
}

/// The host's name for a pointer that is unset as it is passed, since the host is where that is mended.
PointerUse as_host_use(const Evidence& evidence, const Step& step, const Launch& launch, const Route& route) {
  if (route.value.region->space == Space::parameter) {
    for (const PointerUse& use : read_pointer_uses(step, evidence.sources.line_text(launch.location))) {
      if (!use.is_dereferenced() && use.pointer.address == route.pointer.address) return use;
    }
  }
  return {route.path, "", route.value, route.pointer};
}

Finding explain_global_stray(const Evidence& evidence, const Launch& launch, const StrayAccess& stray) {
  const Step& step = step_with_parameters(evidence, launch);
  const Route route = nearest_route(step, launch, stray.address).value_or(Route());
  const std::string in_kernel = fmt::format("{} through it in `{}`", actor(launch, stray), launch.kernel);
  const bool is_given = route.value.region != nullptr;
  const Region* target = route.pointer.target;
  switch (route.pointer.state) {
    case PointerState::null:
    case PointerState::never_set:
      if (!is_given) break;
      return explain_unset_pointer(evidence, as_host_use(evidence, step, launch, route),
                                   "the kernel faults when " + in_kernel);
    case PointerState::dangling:
      if (target != nullptr && is_cuda_space(target->space))
        return explain_dangling_pointer(evidence, route.path, route.pointer, in_kernel);
      [[fallthrough]];
    case PointerState::elsewhere: return explain_host_pointer(evidence, launch, stray, route);
    case PointerState::valid:
      if (is_cuda_space(target->space) && (is_given || !stray.fatal))
        return explain_out_of_bounds(launch, stray, route);
      if (is_given || target->range.contains(stray.address))
        return explain_host_pointer(evidence, launch, stray, route);
      break;
    default: break;
  }
  return {.kind = "out-of-bounds",
          .message = fmt::format("In `{}`, {} address {}, which is in no allocation.", launch.kernel,
                                 actor(launch, stray), format_address(stray.address)),
          .fix = "Check the pointer and the index that this line uses."};
}

Finding explain_stray(const Evidence& evidence, const Launch& launch, const StrayAccess& stray) {
  switch (stray.kind) {
    case StrayKind::global: return explain_global_stray(evidence, launch, stray);
    case StrayKind::misaligned:
      return {.kind = "misaligned-access",
              .message = fmt::format("In `{0}`, {1} {2} bytes at {3}, which is not a multiple of {2}.", launch.kernel,
                                     actor(launch, stray), stray.size, format_address(stray.address)),
              .fix = fmt::format("Start the array at a multiple of {} bytes, or give it an allocation of its own.",
                                 stray.size)};
    case StrayKind::shared:
      return {.kind = "out-of-bounds",
              .message = fmt::format("A block of `{}` has {} of shared memory, but {} byte {} of it.", launch.kernel,
                                     format_bytes(launch.shape.shared_bytes), actor(launch, stray),
                                     static_cast<std::int32_t>(stray.address)),
              .fix =
                  "Check the index. An `extern __shared__` array gets its size, in bytes, from the launch's third "
                  "argument."};
    default:
      return {
          .kind = "out-of-bounds",
          .message = fmt::format("In `{}`, {} outside its own local variables.", launch.kernel, actor(launch, stray)),
          .fix = "Check the index into the local array."};
  }
}

}  // namespace

std::vector<Finding> explain_kernel_run(const Evidence& evidence, const Launch& launch) {
  std::vector<Finding> findings;
  const KernelRun run = launch.run.value_or(KernelRun());
  const auto add = [&](Finding finding, SourceLocation location) {
    finding.location = location.known() ? location : launch.location;
    if (finding.location != launch.location)
      finding.related.push_back({launch.location, fmt::format("`{}` is launched here", launch.kernel)});
    findings.push_back(std::move(finding));
  };
  for (const StrayAccess& stray : run.strays) add(explain_stray(evidence, launch, stray), stray.location);
  if (run.fault != 0 && run.strays.empty()) {
    add({.kind = "kernel-fault",
         .message = fmt::format("`{}` stopped with error {}. {}", launch.kernel, error_label(run.fault),
                                error_meaning(run.fault)),
         .fix = "Check what this line assumes about the kernel's arguments."},
        run.fault_location);
  }
  if (!run.unchecked.empty()) {
    add({.kind = "unchecked-launch",
         .severity = Severity::note,
         .message = fmt::format("`{}` ran on the GPU, but its memory accesses were not checked: {}.", launch.kernel,
                                run.unchecked)},
        launch.location);
  }
  return findings;
}

}  // namespace warpstep::diagnosis
