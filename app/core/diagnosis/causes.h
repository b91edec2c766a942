// From each kind of symptom to its cause. The diagnoser decides which of these to ask.
#pragma once

#include "core/diagnosis/evidence.h"
#include "core/model/program.h"

namespace warpstep::diagnosis {

/// `now()` is a crash.
Finding explain_crash(const Evidence& evidence);

/// `use` is of a pointer that is null or was never set. `outcome` completes "..., so ".
Finding explain_unset_pointer(const Evidence& evidence, const PointerUse& use, const std::string& outcome);

/// `pointer` dangles. `outcome` completes "..., but ".
Finding explain_dangling_pointer(const Evidence& evidence, const std::string& name, const Pointer& pointer,
                                 const std::string& outcome);

Finding explain_refused_launch(const Evidence& evidence, const Launch& launch);

/// For a launch that has run; none when it ran cleanly.
std::vector<Finding> explain_kernel_run(const Evidence& evidence, const Launch& launch);

Finding explain_stray(const Evidence& evidence, const Launch& launch, const StrayAccess& stray);
Finding explain_race(const Evidence& evidence, const Launch& launch, const Race& race);
Finding explain_divergence(const Evidence& evidence, const Launch& launch, const Divergence& divergence);
Finding explain_unset_read(const Evidence& evidence, const Launch& launch, const UnsetRead& read);

Finding explain_unset_host_read(const Evidence& evidence, const UnsetHostRead& read);

Finding explain_early_access(const Evidence& evidence, const EarlyAccess& access);
Finding explain_stream_conflict(const Evidence& evidence, const Call& call, const StreamConflict& conflict);

// The kind, the place and the numbers are filled in from the observation.
#define WARPSTEP_DECLARE(name) \
  Finding explain_##name(const Evidence& evidence, const Launch& launch, const Observation& seen);
WARPSTEP_KERNEL_CHECKS(WARPSTEP_DECLARE)
#undef WARPSTEP_DECLARE

/// The launch printed, and the host never waited.
Finding explain_lost_output(const Launch& launch);

/// The device variable whose stand-in on the host holds `address`, or null.
const Region* stood_in_for(const Step& step, Address address);
/// The stand-in was used as a pointer. `outcome` completes "..., but ".
Finding explain_stand_in(const Region& variable, const std::string& outcome);
std::optional<Finding> explain_symbol_call(const Evidence& evidence, const Call& call);
/// For a warning of nvcc's about a line that has run.
std::optional<Finding> explain_direct_use(const CompilerMessage& message);

Finding explain_host_overrun(const Evidence& evidence, const HostOverrun& overrun);
/// For when the address of `variable` was given to a call. Does nothing unless it holds a pointer, which was surely
/// meant.
bool advise_against_ampersand(const Region* variable, Finding& finding);
Finding explain_early_timing(const Call& call);
/// For a call that succeeded.
std::optional<Finding> explain_doubtful_call(const Evidence& evidence, const Call& call);

Finding explain_failed_call(const Evidence& evidence, const Call& call);

/// `now()` is the program's exit.
std::vector<Finding> explain_leaks(const Evidence& evidence);

/// How memory that came from `region`'s allocator is freed: "`cudaFreeHost`".
std::string proper_release(const Region& region);

}  // namespace warpstep::diagnosis
