#include "core/estimate/block_counter.h"

#include "core/simulator/block.h"

namespace warpstep::estimate {
namespace {

constexpr std::uint32_t least_loads_in_flight = 8;

}  // namespace

BlockCounter::BlockCounter(const GpuFigures& gpu, MachineCode& code, Neighbourhood neighbourhood,
                           std::uint32_t registers, LongLoops long_loops)
    : gpu_(gpu), code_(code), memory_(gpu, neighbourhood), registers_(registers), long_loops_(long_loops) {}

void BlockCounter::watch(simulator::LaunchRequest& request) {
  request.observers.push_back(this);
  request.tracers.push_back(this);
  warps_.resize(align_up(request.block.count(), simulator::warp_size) / simulator::warp_size);
}

void BlockCounter::on_block_start(simulator::BlockId /*block*/) {
  memory_.start_block(block_.work, block_.queues);
  const std::uint32_t registers = registers_ != 0 ? registers_ : usual_registers;
  for (WarpState& warp : warps_) {
    warp.clock.reset(std::max(registers, least_loads_in_flight + working_registers) - working_registers);
    warp.skipper.reset();
  }
}

void BlockCounter::before(simulator::Warp& warp, const simulator::Path& path, const simulator::Op& op) {
  if (routine_ != path.frame->routine) {
    routine_ = path.frame->routine;
    machine_ = &code_.of(*routine_, registers_);
    const auto [entry, is_new] = runs_.try_emplace(machine_, machine_->ops.size());
    if (is_new) routines_.push_back(machine_);
    routine_runs_ = entry->second.data();
  }
  op_ = &op;
  ++executed_;
  const MachineOp& machine = machine_->ops[op.pc];
  WarpState& state = warps_[warp.index];
  if (long_loops_ == LongLoops::skip) state.skipper.before(warp, path, machine.loop, state.clock);
  const simulator::LaneMask lanes = op.guarded ? path.lanes & read_mask(warp, op.guard) : path.lanes;
  Runs& runs = routine_runs_[op.pc];
  runs.warps += state.skipper.weight();
  runs.lanes += state.skipper.weight() * (lanes == simulator::all_lanes ? simulator::warp_size : std::popcount(lanes));
  state.clock.enter(path.frame->depth, register_count(*routine_));
  state.clock.issue(machine, op.space == ptx::StateSpace::shared,
                    lanes != 0 && op.control != simulator::Control::barrier, gpu_);
  if (op.space != ptx::StateSpace::local || op.flow != simulator::Flow::own || lanes == 0) return;
  const MemorySystem::Service service = memory_.serve_local(
      op, lanes, simulator::read<std::uint64_t>(warp, op.slots[0]), {machine, state.skipper.weight()});
  state.clock.await(machine, service.cycles, service.latency, false);
}

void BlockCounter::on_access(const simulator::WarpAccess& access) {
  if (&access.actor.op != op_ || op_->control == simulator::Control::call ||
      access.role > simulator::AccessRole::copy_start)
    return;
  const MachineOp& machine = machine_->ops[op_->pc];
  WarpState& state = warps_[access.actor.warp];
  const MemorySystem::Service service =
      memory_.serve(access, {machine, state.skipper.weight(), state.clock.address_source()});
  state.clock.await(machine, service.cycles, service.latency, access.buffer.storage != Storage::shared);
}

Cycles BlockCounter::latest() const {
  Cycles time;
  for (const WarpState& warp : warps_) time.raise_to(warp.clock.now());
  return time;
}

void BlockCounter::on_barrier(simulator::BlockId /*block*/) {
  const Cycles time = latest() + gpu_.barrier_latency / 2;
  for (WarpState& warp : warps_) warp.clock.wait_until(time);
}

BlockWork BlockCounter::take() {
  Work& work = block_.work;
  work.duration = latest();
  for (const MachineRoutine* routine : routines_) {
    std::vector<Runs>& runs = runs_.at(routine);
    for (std::size_t pc = 0; pc < runs.size(); ++pc) {
      const Runs ran = std::exchange(runs[pc], {});
      if (ran.warps == 0) continue;
      const Counts& counts = routine->ops[pc].cost.counts;
      work.instructions += ran.warps;
      work.counts.add(counts, ran.warps);
      for (const Arithmetic arithmetic : arithmetics)
        work.counts[flops_of(arithmetic)] += (ran.lanes - ran.warps) * counts[flops_of(arithmetic)];
    }
  }
  return std::exchange(block_, {});
}

}  // namespace warpstep::estimate
