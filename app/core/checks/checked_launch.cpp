#include "core/checks/checked_launch.h"

#include "core/checks/bounds.h"
#include "core/checks/divergences.h"
#include "core/checks/overlaps.h"
#include "core/checks/races.h"

namespace warpstep::checks {
namespace {

using simulator::Actor;
using simulator::BlockId;
using simulator::Site;

/// Hands each event to the checks that want it, so that an access costs one indirect call.
struct AllChecks : simulator::Observer {
  AllChecks(Dim3 block, CheckedLaunch& checked) : races(block), checked(checked) {}

  void on_block_start(BlockId block) override {
    if (checked.indexer) checked.indexer->on_block_start(block);
    races.ordering().start_block(block);
    if (overlaps) overlaps->start_block(block);
  }

  void on_access(const simulator::WarpAccess& access) override {
    if (access.buffer.storage == Storage::shared) {
      if (overlaps && access.buffer.variable->is_dynamic()) overlaps->check(access);
      return races.check(access, Footing::unknown);
    }
    if (checked.indexer) checked.indexer->on_access(access);
    races.check(access, checked.footprint.add(access));
  }

  void on_barrier(BlockId block) override { races.ordering().barrier(block); }
  void on_warp_sync(const Actor& actor, bool is_whole) override { races.ordering().warp_sync(actor, is_whole); }
  void on_fence(const Actor& actor) override { races.ordering().fence(actor); }
  void on_stray(Site site, bool fatal, const std::function<StrayAccess()>& describe) override {
    bounds.on_stray(site, fatal, describe);
  }
  void on_divergence(Site site, DivergenceKind kind, const std::function<Divergence()>& describe) override {
    divergences.on_divergence(site, kind, describe);
  }

  Bounds bounds;
  Divergences divergences;
  Races races;
  std::optional<Overlaps> overlaps;
  CheckedLaunch& checked;
};

}  // namespace

CheckedLaunch check_in_order(const simulator::Kernel& kernel, simulator::LaunchRequest request, Indexing indexing) {
  CheckedLaunch checked;
  if (indexing == Indexing::on) checked.indexer.emplace(request.grid.count());
  AllChecks checks(request.block, checked);
  if (kernel.has_extern_aliases) checks.overlaps.emplace();
  request.observers.push_back(&checks);
  checked.outcome = run_launch(kernel, request);
  checked.strays = checks.bounds.strays();
  checked.divergences = checks.divergences.found();
  checked.races = checks.races.found();
  if (checks.overlaps) checked.overlap = checks.overlaps->found();
  checked.are_races_complete = checks.races.is_complete();
  return checked;
}

}  // namespace warpstep::checks
