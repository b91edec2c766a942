// Property tests, on RapidCheck. docs/contributing.md says how to run a longer search, and how to repeat a failure.
#pragma once

#include <cstdint>
#include <functional>
#include <iterator>

namespace warpstep::testing {

/// Tries `property` on `cases` inputs, which it draws with `pick`. It fails by GoogleTest's assertions or by throwing,
/// and the smallest failing input that RapidCheck finds is reported. The seed is fixed unless RC_PARAMS is set; there,
/// `max_success` is a percentage of `cases`. A test may call it only once.
void for_all(int cases, const std::function<void()>& property);

/// Any number below `count`. It shrinks towards 0. Only for the thread that runs the property.
std::size_t pick(std::size_t count);

auto pick_from(const auto& items) { return *std::next(std::begin(items), pick(std::size(items))); }

}  // namespace warpstep::testing
