// Sizes that are not what was meant: elements given for bytes, the wrong sizeof, and arithmetic that overflowed.
#pragma once

#include "core/diagnosis/evidence.h"

namespace warpstep::diagnosis {

/// The argument of an allocation, a copy or a fill that says how many bytes, as it is written.
std::optional<Expression> size_argument(const Evidence& evidence, const std::string& function, SourceLocation location);

/// A size that looks like a count of elements, or has the wrong `sizeof`.
struct SizeMistake {
  Expression written;                      ///< The size, or the `sizeof` behind it.
  std::optional<syntax::Measure> measure;  ///< Of that `sizeof`.
};

std::optional<SizeMistake> find_size_mistake(const Evidence& evidence, const std::optional<Expression>& size,
                                             std::uint64_t element_size);

/// Adds "Line 12 allocated `n` bytes; did you mean `n * sizeof(float)`?" `verb` is "allocated", "copies" or the like.
void question_size(const Evidence& evidence, const SizeMistake& mistake, const std::string& verb,
                   const std::string& element, Finding& finding);
/// The same about the call that made `block`. Returns whether its size looks wrong.
bool question_allocation(const Evidence& evidence, const Region& block, Finding& finding);

/// Whether its rows are padded.
bool is_pitched(const Region& block);
/// Does nothing unless they are.
void advise_on_pitch(const Region& block, Finding& finding);

/// For any allocation that has just been asked for.
std::optional<Finding> explain_size_overflow(const Evidence& evidence, const Call& call);

}  // namespace warpstep::diagnosis
