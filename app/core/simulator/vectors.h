// Loops over a warp's lanes are plain C++. The hot ones are compiled twice, and the processor decides which copy runs.
#pragma once

#include <cstdlib>
#include <string_view>

/// Compiles a function, and all that it calls from its own file, for processors with AVX2.
#ifdef __x86_64__
#define WARPSTEP_AVX2 gnu::target("avx2,fma,bmi,bmi2,popcnt"), gnu::flatten
#else
#define WARPSTEP_AVX2
#endif

namespace warpstep::simulator {

#ifdef __x86_64__
constexpr bool may_have_avx2 = true;

/// WARPSTEP_VECTORS=portable makes any processor count as one without.
inline bool has_avx2() {
  static const bool has = [] {
    const char* chosen = std::getenv("WARPSTEP_VECTORS");
    if (chosen != nullptr && std::string_view(chosen) == "portable") return false;
    __builtin_cpu_init();
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
  }();
  return has;
}
#else
/// WebAssembly has one copy of each loop, and no lockstep.
constexpr bool may_have_avx2 = false;
constexpr bool has_avx2() { return false; }
#endif

template <class Work>
[[WARPSTEP_AVX2]] auto run_with_avx2(const Work& work) {
  return work();
}

/// Returns `work()`, by the best copy of it that this processor can run.
auto vectorised(const auto& work) {
  if constexpr (may_have_avx2) {
    if (has_avx2()) return run_with_avx2(work);
  }
  return work();
}

}  // namespace warpstep::simulator
