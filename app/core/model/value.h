// Reading typed values out of a step: members, elements, and where pointers lead.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "core/model/step.h"

namespace warpstep {

/// A typed place in a region. Valid as long as its step is.
struct Value {
  const Region* region = nullptr;
  std::uint64_t offset = 0;
  const Type* type = nullptr;

  static Value of(const Region& region, std::uint64_t index = 0) {
    return {&region, index * region.type->size, region.type};
  }
  Address address() const { return region->range.begin + offset; }
  Value member(const Member& which) const { return {region, offset + which.offset, which.type}; }
  Value element(std::uint64_t index) const { return {region, offset + index * type->target->size, type->target}; }

  /// A number's or pointer's bytes; empty when they were not recorded.
  std::optional<std::uint64_t> bits() const;
  std::optional<std::int64_t> integer() const;
  bool never_set() const;
  /// Whether the same place held something else in `before`.
  bool changed_since(const Step& before) const;
};

/// The signed integer, or the float or double, in the low `size` bytes of `bits`.
std::int64_t sign_extend(std::uint64_t bits, std::uint64_t size);
double real_of(std::uint64_t bits, std::uint64_t size);

/// A number as a learner would write it. `digits` applies to floating point.
std::string format_number(const Type& type, std::uint64_t bits, int digits = 6);
/// With commas: "1,048,576".
std::string format_count(std::uint64_t count);
/// "400 bytes", "4 MiB".
std::string format_bytes(std::uint64_t bytes);
std::string format_address(Address address);
/// "32 × 32", leaving out trailing ones.
std::string format_shape(Dim3 shape);

enum class PointerState : std::uint8_t { unknown, never_set, null, valid, dangling, elsewhere };

struct Pointer {
  PointerState state = PointerState::unknown;
  Address address = 0;
  const Region* target = nullptr;  ///< Set when valid, and when dangling into a freed block.
};

Pointer classify(const Step& step, Address address);
Pointer follow(const Step& step, const Value& pointer);

/// C++ expressions for an element of a region and for a member of an object: `flock[2]`, `grid->cells`.
std::string element_path(const Region& region, std::uint64_t index);
std::string member_path(const std::string& object_path, const std::string& member);

using PointerVisitor = std::function<void(const Value& pointer, const std::string& path)>;
/// Visits the pointers stored in `region`, at most `limit` of them. Returns false when some were left out.
bool for_each_pointer(const Region& region, const PointerVisitor& visit, std::size_t limit = 1024);

}  // namespace warpstep
