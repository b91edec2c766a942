// Finds error codes from whatever a person has at hand.
#pragma once

#include <string_view>
#include <vector>

#include "core/model/call.h"

namespace warpstep::error_codes {

/// The best first. `query` is a number, new or old; a name or a part of one; a pasted line that holds a name or CUDA's
/// message; or words, most of which must be in a code's entry. An empty one gives all that Warpstep explains.
std::vector<Status> search_errors(std::string_view query);

}  // namespace warpstep::error_codes
