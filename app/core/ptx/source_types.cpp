#include "core/ptx/source_types.h"

#include <dwarf.h>

#include <ranges>

namespace warpstep::ptx {
namespace {

constexpr int max_depth = 64;
constexpr std::size_t max_members = 4096;

TypeKind kind_of_number(const dwarf::Entry& entry) {
  if (entry.size == 0 || entry.size > 8) return TypeKind::opaque;
  switch (entry.encoding) {
    case DW_ATE_boolean: return TypeKind::boolean;
    case DW_ATE_float: return entry.size >= 4 ? TypeKind::floating : TypeKind::opaque;
    case DW_ATE_signed_char: return entry.name == "char" ? TypeKind::character : TypeKind::signed_integer;
    case DW_ATE_signed: return TypeKind::signed_integer;
    default: return TypeKind::unsigned_integer;
  }
}

}  // namespace

const Type& SourceTypes::array_of(const dwarf::Entry& entry, int depth) {
  const Type* type = &at(entry.type, depth + 1);
  for (const dwarf::Entry* extent : entry.children | std::views::take(max_depth) | std::views::reverse) {
    type =
        &store_.emplace_back(Type{TypeKind::array, type->name + "[]", type->size * extent->size, type, extent->size});
  }
  return *type;
}

void SourceTypes::add_members(Type& record, const dwarf::Entry& entry, int depth) {
  for (const dwarf::Entry* child : entry.children) {
    if (record.members.size() > max_members) return;
    if (child->tag == DW_TAG_enumerator)
      record.enumerators.push_back({child->name, static_cast<std::int64_t>(child->constant.value_or(0))});
    dwarf::Cursor place(child->place);
    if (child->is_bit_field || place.fixed(1) != DW_OP_plus_uconst) continue;
    const std::uint64_t offset = place.leb128();
    const Type& type = at(child->type, depth + 1);
    if (&type.innermost() == &record || !AddressRange{0, record.size}.contains(offset, type.size)) continue;
    // nvcc makes a base class a member.
    if (child->tag != DW_TAG_inheritance && !child->name.starts_with("__b_")) {
      record.members.push_back({child->name, &type, offset});
      continue;
    }
    for (const Member& member : type.members)
      record.members.push_back({member.name, member.type, offset + member.offset});
  }
}

const Type& SourceTypes::at(std::uint64_t offset, int depth) {
  if (const auto found = known_.find(offset); found != known_.end()) return *found->second;
  const dwarf::Entry* entry = depth < max_depth ? info_.at(offset) : nullptr;
  if (entry == nullptr) return store_.emplace_back(Type{.name = "void"});
  switch (entry->tag) {
    case DW_TAG_typedef:
    case DW_TAG_const_type:
    case DW_TAG_volatile_type:
    case DW_TAG_restrict_type: return *(known_[offset] = &at(entry->type, depth + 1));
    case DW_TAG_array_type: return *(known_[offset] = &array_of(*entry, depth));
    default: break;
  }
  // It is known before its parts are read, since they may point back to it.
  Type& type = store_.emplace_back(Type{.name = entry->name, .size = entry->size});
  known_[offset] = &type;
  switch (entry->tag) {
    case DW_TAG_base_type: type.kind = kind_of_number(*entry); break;
    case DW_TAG_pointer_type:
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type:
      type.kind = entry->tag == DW_TAG_pointer_type ? TypeKind::pointer : TypeKind::reference;
      type.size = sizeof(Address);
      type.target = &at(entry->type, depth + 1);
      type.name = type.target->name + (type.kind == TypeKind::pointer ? "*" : "&");
      break;
    case DW_TAG_enumeration_type:
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
    case DW_TAG_union_type:
      type.kind = entry->tag == DW_TAG_enumeration_type && type.size - 1 < 8 ? TypeKind::enumeration : TypeKind::record;
      add_members(type, *entry, depth);
      break;
    default: break;
  }
  return type;
}

}  // namespace warpstep::ptx
