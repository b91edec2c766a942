// Makes types that came from a file safe to walk.
#include <algorithm>
#include <bit>
#include <unordered_map>

#include "core/model/address.h"
#include "core/model/type.h"

namespace warpstep {
namespace {

constexpr std::uint32_t max_depth = 64;
constexpr std::uint64_t max_weight = 1U << 14U;
constexpr std::uint64_t max_size = std::uint64_t{1} << 47U;

struct Bulk {
  std::uint32_t depth = 1;
  std::uint64_t weight = 1;  ///< How many types a walk visits, if it takes one element of an array.
  bool names_pointer = false;
  bool has_pointer = false;  ///< An array of no pointers names one, but has none.
};

constexpr Bulk endless = {max_depth + 1};

bool has_proper_parts(const Type& type) {
  if (type.is_number())
    return std::has_single_bit(type.size) && type.size <= 8 && (type.kind != TypeKind::floating || type.size >= 4);
  if (type.kind == TypeKind::container) return type.target != nullptr && type.size >= sizeof(Address);
  if (type.is_pointer_like()) return type.target != nullptr && type.size == sizeof(Address);
  std::uint64_t size = 0;
  return type.kind != TypeKind::array ||
         (type.target != nullptr && !__builtin_mul_overflow(type.target->size, type.count, &size) && size == type.size);
}

void drop_stray_parts(Type& type) {
  if (type.kind != TypeKind::array) type.count = 0;
  if (type.kind != TypeKind::array && !type.is_pointer_like()) type.target = nullptr;
  std::erase_if(type.members, [&](const Member& member) {
    return type.kind != TypeKind::record || member.type == nullptr ||
           !AddressRange{0, type.size}.contains(member.offset, member.type->size);
  });
}

void make_opaque(Type& type) {
  type.kind = TypeKind::opaque;
  drop_stray_parts(type);
}

struct Entry {
  Type* type = nullptr;
  bool is_met = false;
  Bulk bulk = endless;  ///< So that one which is met again within itself is too deep.
};
using Entries = std::unordered_map<const Type*, Entry>;

/// `level` counts the types that are being measured and hold this one.
Bulk measure(Entries& entries, const Type* wanted, std::uint32_t level) {
  const auto found = entries.find(wanted);
  if (found == entries.end()) return {};
  Entry& entry = found->second;
  if (entry.is_met) return entry.bulk;
  if (level == max_depth) return endless;
  entry.is_met = true;
  Type& type = *entry.type;
  Bulk bulk{.names_pointer = type.is_pointer_like(), .has_pointer = type.is_pointer_like()};
  const auto add = [&](const Type* part, std::uint64_t count) {
    const Bulk inner = measure(entries, part, level + 1);
    // A search for pointers stops after so many, and so goes through all of an array in which it finds none.
    const std::uint64_t visits = inner.names_pointer && !inner.has_pointer ? std::min(count, max_weight) : 1;
    bulk.depth = std::max(bulk.depth, inner.depth + 1);
    bulk.weight += std::max<std::uint64_t>(visits, 1) * inner.weight;
    bulk.names_pointer |= inner.names_pointer;
    bulk.has_pointer |= inner.has_pointer && count != 0;
  };
  if (type.kind == TypeKind::array) add(type.target, type.count);
  for (const Member& member : type.members) add(member.type, 1);
  if (bulk.depth <= max_depth && bulk.weight <= max_weight) return entry.bulk = bulk;
  make_opaque(type);
  return entry.bulk = {};
}

}  // namespace

void repair_types(TypeStore& types) {
  for (Type& type : types) type.size = type.size > max_size ? 0 : type.size;
  for (Type& type : types) has_proper_parts(type) ? drop_stray_parts(type) : make_opaque(type);
  Entries entries;
  for (Type& type : types) entries[&type].type = &type;
  for (const Type& type : types) measure(entries, &type, 0);
}

}  // namespace warpstep
