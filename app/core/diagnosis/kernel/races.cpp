// Why two threads race, and what would order them.
#include <fmt/format.h>

#include <algorithm>

#include "core/diagnosis/causes.h"
#include "core/diagnosis/kernel/kernel_names.h"

namespace warpstep::diagnosis {
namespace {

std::string action(const RacingAccess& access) {
  return access.is_atomic && access.access == AccessKind::write ? "updates" : verb(access.access);
}

bool has_barrier_between(const Sources& sources, SourceLocation first, SourceLocation last) {
  const auto waits = [](const Expression& part) {
    return part.form == Form::call && (part.symbol.starts_with("__sync") || part.symbol.ends_with("sync"));
  };
  return first.file == last.file &&
         std::ranges::any_of(syntax::statements_between(sources, first, last.line),
                             [&](const syntax::Statement& one) { return one.expression.find(waits) != nullptr; });
}

using Remedy = std::pair<Advice, std::string>;

Remedy advise_barrier(const Evidence& evidence, const Launch& launch, const Race& race, const RacingAccess& writer,
                      const RacingAccess& other) {
  const auto [first, last] = std::minmax(writer.by.location, other.by.location);
  // Of a cell's many readers only two are kept, so others may have been in other warps.
  const bool in_one_warp = race.within_warps && (first == last || launch.shape.block.count() <= 32);
  const char* barrier = in_one_warp ? "`__syncwarp()` or `__syncthreads()`" : "`__syncthreads()`";
  if (first == last) {
    return {Advice::add_barrier_in_loop, fmt::format("Call {} after each round of {}. If a round reads cells that it "
                                                     "also writes, read into a local, wait, and then write.",
                                                     barrier, evidence.line(first))};
  }
  if (has_barrier_between(evidence.sources, first, last)) {
    return {Advice::add_barrier_in_loop,
            fmt::format("Call {} at the end of each round too, after {}, so that no thread comes round to {} while "
                        "another is still there. All threads must reach it.",
                        barrier, evidence.line(last), evidence.line(first))};
  }
  return {Advice::add_barrier, fmt::format("Call {} between {} and {}, where all threads reach it.", barrier,
                                           evidence.line(first), evidence.line(last))};
}

Remedy advise(const Evidence& evidence, const Launch& launch, const Race& race, const RacingAccess& writer,
              const RacingAccess& other) {
  if (race.kind == RaceKind::marking) {
    return {Advice::usual,
            "If the reader acts the same on the old value and the new, nothing is needed. Otherwise claim the cell "
            "with `atomicCAS`, or mark in a second array."};
  }
  if (race.kind == RaceKind::unfenced) {
    return {Advice::add_fence,
            "Call `__threadfence()` after the writes and before the lock is released or the flag is set, and again "
            "after it is taken."};
  }
  // A later read in the block may only lack its barrier. If the writers also disagree, that is a race of its own.
  const bool is_handed_out = race.within_blocks && other.by.location > writer.by.location;
  if (writer.collides && !writer.is_atomic && !other.is_atomic && !is_handed_out) {
    const bool is_scalar = race.place.storage == Storage::shared && race.place.holder.size == race.place.size;
    return {Advice::use_atomic, std::string("If the threads share one result, use an atomic, such as `atomicAdd` or "
                                            "`atomicMax`. If each should have a cell of its own, ") +
                                    (is_scalar ? "drop `__shared__`."
                                     : race.place.storage == Storage::shared
                                         ? "check that its index uses each dimension of `threadIdx`."
                                         : "check its index: `blockIdx.x * blockDim.x + threadIdx.x`, a stride of "
                                           "`gridDim.x * blockDim.x`, and `row * width + column`.")};
  }
  Remedy ordering = race.within_blocks
                        ? advise_barrier(evidence, launch, race, writer, other)
                        : Remedy{Advice::split_launch,
                                 other.is_atomic && other.access == AccessKind::write
                                     ? "`__syncthreads()` orders only one block. Set the starting value before the "
                                       "launch, as with `cudaMemset`."
                                     : "`__syncthreads()` orders only one block. Write the results to a second buffer, "
                                       "or do the later part in a launch of its own. If a counter or a flag is meant "
                                       "to order them, call `__threadfence()` before changing it."};
  const bool reads_own_update =
      writer.is_atomic && other.access == AccessKind::read && other.by.location >= writer.by.location;
  if (reads_own_update)
    ordering.second += " For a place of each thread's own, use the value that the atomic returns instead.";
  return ordering;
}

}  // namespace

Finding explain_race(const Evidence& evidence, const Launch& launch, const Race& race) {
  const bool first_writes =
      race.first.access == AccessKind::write && (race.second.access == AccessKind::read || race.second.is_atomic);
  const RacingAccess& writer = first_writes ? race.first : race.second;
  const RacingAccess& other = first_writes ? race.second : race.first;
  const PlaceName name = name_place(evidence, launch, race.place);
  const bool same_block = writer.by.block == other.by.block;
  const std::string other_name =
      same_block ? thread_name(launch, other.by) + " of the same " + (race.within_warps ? "warp" : "block")
                 : full_thread_name(launch, other.by);
  Finding finding{
      .kind = FindingKind::data_race,
      .severity = race.kind == RaceKind::unordered ? Severity::error
                  : race.kind == RaceKind::marking ? Severity::note
                                                   : Severity::warning,
      .location = writer.by.location.known() ? writer.by.location : other.by.location,
      .message =
          fmt::format("In `{}`, {} {} {} on {}, and {} {} it on {}.", launch.kernel,
                      full_thread_name(launch, writer.by), action(writer), name.cell, evidence.line(writer.by.location),
                      other_name, action(other), evidence.line(other.by.location)),
      .detail = fmt::format(" Nothing orders the two, so {}.", race.kind == RaceKind::marking
                                                                   ? "it may see the cell before or after it is marked"
                                                                   : "the result depends on which comes first"),
      .numbers = {race.count}};
  std::tie(finding.advice, finding.fix) = advise(evidence, launch, race, writer, other);
  if (race.kind == RaceKind::unfenced)
    finding.detail +=
        " A lock or a flag stands between them, but without a fence it does not carry other writes along.";
  if (race.kind == RaceKind::lockstep)
    finding.detail += " `volatile` was enough before Volta, when the lanes of a warp ran in lockstep.";
  if (race.kind == RaceKind::unordered && race.within_warps && !writer.collides &&
      (writer.by.location == other.by.location || launch.shape.block.count() <= 32))
    finding.detail += " Even the lanes of one warp need not run in lockstep.";
  if (race.count > 1)
    finding.detail += fmt::format(" These lines make {} like it.", counted(race.count - 1, "more pair"));
  if (race.kind != RaceKind::marking) finding.detail += luck_remark(launch);
  if (other.by.location != finding.location) {
    finding.related.push_back(
        {other.by.location, fmt::format("{} {} {} here", thread_name(launch, other.by), action(other), name.cell)});
  }
  name.mark(finding);
  return finding;
}

}  // namespace warpstep::diagnosis
