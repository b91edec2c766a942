// What CUDA's error codes and Linux's signals mean, in plain words.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/model/call.h"

namespace warpstep::error_codes {

/// Where a code comes from. Only a kernel's fault is sticky.
enum class ErrorOrigin : std::uint8_t { unknown, answer, call, fault, machine };

/// All but the meaning is prose, with `code` in it.
struct ErrorCode {
  Status status = 0;
  int old_number = 0;  ///< What it was before CUDA 10.1, or 0 if it has had no other.
  ErrorOrigin origin = ErrorOrigin::unknown;
  std::string meaning;
  std::vector<std::string> causes;
  std::string remedy;
  std::string why_no_lesson;  ///< For a program's mistake that cannot be shown on both the simulator and a GPU.
};

/// Those that Warpstep explains, by number.
const std::vector<ErrorCode>& explained_codes();
/// For any other, CUDA's own words, with an unknown origin.
ErrorCode error_code(Status status);
/// "sticky". Both are empty where there is nothing to say.
std::string origin_name(ErrorOrigin origin);
std::string origin_meaning(ErrorOrigin origin);

/// "cudaErrorIllegalAddress"
std::string error_name(Status status);
/// CUDA's own: "an illegal memory access was encountered"
std::string error_message(Status status);
/// One sentence.
inline std::string error_meaning(Status status) { return error_code(status).meaning; }
/// "700 (`cudaErrorIllegalAddress`)"
std::string error_label(Status status);

/// "SIGSEGV"
std::string signal_name(int signal);
std::string signal_meaning(int signal);

/// The best first. `query` is a number, new or old; a name or a part of one; a pasted line that holds a name or CUDA's
/// message; or words, most of which must be in a code's entry. An empty one gives all that Warpstep explains.
std::vector<Status> search_errors(std::string_view query);

}  // namespace warpstep::error_codes
