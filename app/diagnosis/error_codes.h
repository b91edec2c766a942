// What CUDA's error codes and Linux's signals mean, in plain words.
#pragma once

#include <string>

#include "model/call.h"

namespace warpstep::diagnosis {

/// "cudaErrorIllegalAddress"
std::string error_name(Status status);
/// One sentence.
std::string error_meaning(Status status);
/// "700 (`cudaErrorIllegalAddress`)"
std::string error_label(Status status);

/// "SIGSEGV"
std::string signal_name(int signal);
std::string signal_meaning(int signal);

}  // namespace warpstep::diagnosis
