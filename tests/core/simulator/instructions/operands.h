// The values that each form is run on. They are not in the recorded table, so any change here needs a new recording.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace warpstep::testing {

/// What one thread works on, as it lies in memory.
struct Case {
  std::array<std::uint64_t, 4> sources{};
  std::uint64_t result = 0;
};

constexpr std::uint32_t case_count = 2048;

/// A kind of operand is a PTX type, or a 32-bit `count` (of bits), `lane`, signed `offset`, `range` (shfl's third),
/// `alike32` or `alike64` (often equal across a warp), or a `vote` (a predicate that often is). Its width is in bits; a
/// predicate's is 1, and that of `none` is 0.
std::uint32_t width_of_kind(const std::string& kind);

/// Every pair of the first two operands' edge values, shuffled among seeded random values.
std::vector<Case> cases_for(const std::vector<std::string>& kinds);

/// The number that `bits` stand for in f16, bf16, f32 or f64.
double real_value(const std::string& type, std::uint64_t bits);

}  // namespace warpstep::testing
