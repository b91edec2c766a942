#include "runtime/launches.h"

#include <algorithm>
#include <cstdio>
#include <utility>

#include "checks/bounds.h"
#include "checks/footprint.h"
#include "model/names.h"
#include "runtime/gpu.h"
#include "runtime/link.h"

namespace warpstep::runtime {
namespace {

/// How much of a GPU's work is replayed, in warp instructions. Copying a KiB costs about as much as four.
constexpr std::uint64_t replay_budget_per_launch = 40'000'000;
constexpr std::uint64_t replay_budget_per_run = 200'000'000;

void describe_kernel(const simulator::Kernel& kernel, const LaunchCall& call, Launch& launch) {
  const ptx::Function& function = *kernel.entry().function;
  launch.shape.shared_bytes += kernel.static_shared_size;
  launch.shape.launch_bound = function.max_threads;
  for (std::size_t i = 0; i < function.parameters.size(); ++i) {
    const auto* value = static_cast<const std::uint8_t*>(call.arguments[i]);
    const bool is_named = function.parameter_names.size() == function.parameters.size();
    launch.arguments.push_back({is_named ? function.parameter_names[i] : "argument " + std::to_string(i + 1),
                                Bytes(value, value + kernel.entry().parameters[i].size)});
  }
  if (function.instructions.empty()) return;
  const ptx::Location first = function.instructions.front().location;
  if (const auto file = kernel.module->files.find(first.file); file != kernel.module->files.end()) {
    launch.first_line = {file->second, first.line};
  }
  for (const ptx::Instruction& instruction : function.instructions) {
    if (instruction.location.file != first.file || instruction.inlined_at.line != 0) continue;
    launch.last_line = std::max(launch.last_line, instruction.location.line);
  }
}

/// What hardware answers to a launch beyond its limits. The code changed with CUDA 13.
Status refusal_for(const LaunchShape& shape, const DeviceInfo& device) {
  for (const LimitCheck& check : check_limits(shape, device)) {
    if (!check.broken()) continue;
    const bool is_extent = check.kind != LimitKind::shared_memory && check.kind != LimitKind::launch_bound;
    return is_extent && CUDART_VERSION < 13000 ? cudaErrorInvalidConfiguration : cudaErrorInvalidValue;
  }
  return cudaSuccess;
}

Status launch_for_real(const LaunchCall& call) {
  return WARPSTEP_REAL(cudaLaunchKernel)(call.host_function, call.grid, call.block, call.arguments, call.shared_bytes,
                                         call.stream);
}

}  // namespace

Launch Launches::launch(const LaunchCall& call, const DeviceInfo& device, Status refusal, bool is_watchable) {
  Launch launch{
      .number = ++count_,
      .host_function = address_of(call.host_function),
      .shape = {
          {call.grid.x, call.grid.y, call.grid.z}, {call.block.x, call.block.y, call.block.z}, call.shared_bytes}};
  const KernelEntry* entry = modules_.find_kernel(call.host_function);
  if (entry != nullptr) {
    launch.kernel = readable_name(entry->name);
    if (const simulator::Kernel* kernel = entry->decoded()) describe_kernel(*kernel, call, launch);
  }
  remove_fills();
  const bool on_gpu = device.kind == DeviceKind::gpu;
  if (fault_ != 0) {
    // An earlier kernel has faulted, so this one never starts; but the program cannot know that yet.
    launch.status = refusal_for(launch.shape, device);
  } else if (on_gpu && entry != nullptr && refusal == 0 && is_watchable) {
    run_on_gpu(*entry, call, device, launch);
  } else if (on_gpu) {
    launch.status = launch_for_real(call);
  } else if (entry == nullptr) {
    launch.status = cudaErrorInvalidDeviceFunction;
  } else {
    launch.status = refusal != 0 ? refusal : refusal_for(launch.shape, device);
    if (launch.status == 0) run_on_simulator(*entry, launch);
  }
  if (launch.status == 0) launch.shape.shared_allowed = launch.shape.shared_bytes;
  if (launch.run) {
    unpublished_ = true;
    fault_ = launch.run->fault;
    guard_.arm(!device.concurrent_managed_access);
  }
  return launch;
}

simulator::Outcome Launches::simulate(const KernelEntry& entry, Launch& launch, DeviceKind device,
                                      std::uint64_t budget) {
  const simulator::Kernel* kernel = entry.decoded();
  if (kernel == nullptr) return {simulator::End::unsupported, entry.module->problem};
  uncommitted_ = std::make_unique<LaunchMemory>(allocations_, device, entry.module->statics);
  checks::Bounds bounds;
  checks::Footprint footprint;
  simulator::LaunchRequest request{
      .grid = launch.shape.grid,
      .block = launch.shape.block,
      .dynamic_shared_size = static_cast<std::uint32_t>(launch.shape.shared_bytes - kernel->static_shared_size),
      .memory = uncommitted_.get(),
      .observers = {&bounds, &footprint},
      .budget = budget};
  for (const Argument& argument : launch.arguments) request.arguments.push_back(argument.bytes);
  simulator::Outcome outcome;
  try {
    outcome = run_launch(*kernel, request);
  } catch (const CannotStage&) {
    outcome = {simulator::End::unsupported, "a launch over this much memory"};
  }
  launch.run = {
      status_of(outcome.end), bounds.strays(), outcome.trace, {footprint.written().begin(), footprint.written().end()}};
  const auto claim = [&](const std::set<RegionId>& ids, std::uint32_t Allocation::*role) {
    for (const RegionId id : ids) {
      Allocation& allocation = *allocations_.find(id);
      if (allocation.space == Space::managed) allocation.*role = launch.number;
    }
  };
  claim(footprint.written(), &Allocation::writer);
  claim(footprint.read(), &Allocation::reader);
  return outcome;
}

void Launches::run_on_simulator(const KernelEntry& entry, Launch& launch) {
  const simulator::Outcome outcome = simulate(entry, launch, DeviceKind::simulator, UINT64_MAX);
  if (outcome.end == simulator::End::unsupported) stop_unsupported({outcome.detail, outcome.trace});
  held_output_ += outcome.printed;
  held_errors_ += outcome.detail;
}

std::string Launches::replay(const KernelEntry& entry, Launch& launch) {
  if (replayed_ > replay_budget_per_run) return "this run has used up its budget for checking";
  const simulator::Outcome outcome = simulate(entry, launch, DeviceKind::gpu, replay_budget_per_launch);
  replayed_ += outcome.warp_instructions + (uncommitted_ ? uncommitted_->staged_bytes() / 256 : 0);
  uncommitted_.reset();
  if (outcome.end == simulator::End::over_budget) return "it is too large to check";
  return outcome.end == simulator::End::unsupported ? "the simulator does not support " + outcome.detail : "";
}

void Launches::run_on_gpu(const KernelEntry& entry, const LaunchCall& call, const DeviceInfo& device, Launch& launch) {
  const HeldOutput held(held_output_);
  quietly(WARPSTEP_REAL(cudaDeviceSynchronize)());
  std::string unchecked =
      refusal_for(launch.shape, device) == 0 ? replay(entry, launch) : "it is beyond the default limits";
  launch.status = launch_for_real(call);
  if (launch.status != 0) {
    launch.run.reset();
    return;
  }
  KernelRun& run = launch.run ? *launch.run : launch.run.emplace();
  const Status predicted = run.fault;
  run.fault = quietly(WARPSTEP_REAL(cudaDeviceSynchronize)());
  const bool ran_on = predicted != 0 && run.fault == 0;
  // The GPU has the last word. But one that can read host memory runs on where most would fault, and that is reported.
  if (ran_on ? !allocations_complete_ || !device.pageable_memory_access
             : !allocations_complete_ && !run.strays.empty()) {
    run.strays.clear();
    unchecked = "it uses memory that Warpstep did not see being allocated";
  }
  if (ran_on || !unchecked.empty()) run.written = assume_all_written();
  run.unchecked = unchecked;
}

void Launches::publish() {
  if (uncommitted_) std::exchange(uncommitted_, nullptr)->commit();
  if (std::exchange(unpublished_, false)) send(protocol::KernelFinished());
}

Status Launches::synchronise() {
  guard_.disarm();
  std::fwrite(held_output_.data(), 1, held_output_.size(), stdout);
  std::fwrite(held_errors_.data(), 1, held_errors_.size(), stderr);
  held_output_.clear();
  held_errors_.clear();
  return std::exchange(fault_, 0);
}

std::vector<RegionId> Launches::assume_all_written() {
  std::vector<RegionId> ids;
  for (auto& [begin, allocation] : allocations_) {
    allocation.all_written = true;
    ids.push_back(allocation.id);
  }
  return ids;
}

void Launches::remove_fills() {
  for (auto& [begin, allocation] : allocations_) allocation.remove_fill();
}

}  // namespace warpstep::runtime
