// From each kind of symptom to its cause. The diagnoser decides which of these to ask.
#pragma once

#include "diagnosis/evidence.h"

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

Finding explain_early_access(const Evidence& evidence, const EarlyAccess& access);

Finding explain_failed_call(const Evidence& evidence, const Call& call);

/// `now()` is the program's exit.
std::vector<Finding> explain_leaks(const Evidence& evidence);

/// How memory that came from `region`'s allocator is freed: "`cudaFreeHost`".
std::string proper_release(const Region& region);

}  // namespace warpstep::diagnosis
