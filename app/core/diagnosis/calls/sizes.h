// Sizes that are not what was meant: elements given for bytes, the wrong sizeof, and arithmetic that overflowed.
#pragma once

#include "core/diagnosis/evidence.h"
#include "core/syntax/source_text.h"

namespace warpstep::diagnosis {

/// The argument of an allocation, a copy or a fill that says how many bytes, as it is written.
std::optional<Written> size_argument(const Evidence& evidence, const std::string& function, SourceLocation location);

/// "Line 12 allocated `n` bytes; did you mean `n * sizeof(float)`?" Empty when nothing looks wrong with `size`.
/// `verb` is "allocated", "copies" or the like.
std::string question_size(const Evidence& evidence, const Written& size, const std::string& verb,
                          const std::string& element, std::uint64_t element_size);
/// The same about the call that made `block`.
std::string question_allocation(const Evidence& evidence, const Region& block);

/// Whether its rows are padded.
bool is_pitched(const Region& block);
/// Empty unless they are.
std::optional<std::string> advise_on_pitch(const Region& block);

/// For any allocation that has just been asked for.
std::optional<Finding> explain_size_overflow(const Evidence& evidence, const Call& call);

}  // namespace warpstep::diagnosis
