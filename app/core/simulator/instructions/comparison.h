// What a comparison operator such as .lt or .geu means.
#pragma once

#include "core/simulator/instructions/lanewise.h"

namespace warpstep::simulator {

/// Two values stand in exactly one of these.
namespace relations {
constexpr U8 less = 1;
constexpr U8 equal = 2;
constexpr U8 greater = 4;
constexpr U8 unordered = 8;
}  // namespace relations

template <class T>
U32 relation(T a, T b) {
  using namespace relations;
  return a < b ? U32{less} : a == b ? U32{equal} : std::integral<T> || a > b ? U32{greater} : U32{unordered};
}

struct Comparison {
  std::string_view name;
  U8 relations = 0;  ///< The set of those for which it is true.
};

/// Throws Undecodable if no modifier names one.
const Comparison& comparison_of(const ptx::Instruction& in);

}  // namespace warpstep::simulator
