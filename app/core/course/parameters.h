// A lesson's parameters, in a program's text: the number in the first `n = 64` or `#define N 64`.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace warpstep::course {

std::optional<std::int64_t> parameter_value(std::string_view text, std::string_view name);
/// Unchanged where it has no such parameter.
std::string with_parameter(std::string text, std::string_view name, std::int64_t value);

}  // namespace warpstep::course
