#include "live/stepper/type_reader.h"

#include <dwarf.h>
#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace warpstep::stepper {
namespace {

bool referenced_type(Dwarf_Die entry, Dwarf_Die& type) {
  Dwarf_Attribute attribute;
  return dwarf_formref_die(dwarf_attr_integrate(&entry, DW_AT_type, &attribute), &type) != nullptr;
}

void read_base(Dwarf_Die entry, Type& type) {
  static const std::map<std::string, std::string> usual_names = {
      {"long int", "long"},           {"long unsigned int", "unsigned long"},
      {"long long int", "long long"}, {"long long unsigned int", "unsigned long long"},
      {"short int", "short"},         {"short unsigned int", "unsigned short"}};
  if (const auto usual = usual_names.find(type.name); usual != usual_names.end()) type.name = usual->second;
  if (type.size > 8) return;
  switch (number_attribute(entry, DW_AT_encoding)) {
    case DW_ATE_boolean: type.kind = TypeKind::boolean; break;
    case DW_ATE_float: type.kind = type.size >= 4 ? TypeKind::floating : TypeKind::opaque; break;
    case DW_ATE_signed:
    case DW_ATE_signed_char: type.kind = type.name == "char" ? TypeKind::character : TypeKind::signed_integer; break;
    case DW_ATE_unsigned:
    case DW_ATE_unsigned_char: type.kind = TypeKind::unsigned_integer; break;
    default: break;
  }
}

}  // namespace

std::string text_attribute(Dwarf_Die entry, unsigned name) {
  Dwarf_Attribute attribute;
  const char* text = dwarf_formstring(dwarf_attr_integrate(&entry, name, &attribute));
  return text == nullptr ? "" : text;
}

std::uint64_t number_attribute(Dwarf_Die entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  return dwarf_formudata(dwarf_attr_integrate(&entry, name, &attribute), &number) == 0 ? number : 0;
}

bool flag_attribute(Dwarf_Die entry, unsigned name) { return dwarf_hasattr_integrate(&entry, name) != 0; }

SourceLocation declared_at(Dwarf_Die entry, const Sources& sources) {
  const char* path = dwarf_decl_file(&entry);
  SourceLocation location{path == nullptr ? -1 : sources.find(path)};
  return location.file >= 0 && dwarf_decl_line(&entry, &location.line) == 0 ? location : SourceLocation();
}

bool plain_type(Dwarf_Die entry, Dwarf_Die& type) {
  return referenced_type(entry, type) && dwarf_peel_type(&type, &type) == 0;
}

const Type& TypeReader::type_of(Dwarf_Die entry) {
  Dwarf_Die type;
  return referenced_type(entry, type) ? convert(type, "") : store_->front();
}

const Type& TypeReader::array_of(const Type& element, std::uint64_t count) {
  const Type*& array = arrays_[{&element, count}];
  if (array == nullptr) {
    std::string name = element.name;
    name.insert(std::min(name.find('['), name.size()), count == 0 ? "[]" : fmt::format("[{}]", count));
    array = &store_->emplace_back(Type{TypeKind::array, name, element.size * count, &element, count});
  }
  return *array;
}

const Type& TypeReader::convert_array(Dwarf_Die entry) {
  std::vector<std::uint64_t> counts;
  for_each_child(entry, [&](Dwarf_Die range) {
    counts.push_back(flag_attribute(range, DW_AT_upper_bound) ? number_attribute(range, DW_AT_upper_bound) + 1 : 0);
  });
  const Type* type = &type_of(entry);
  for (const std::uint64_t count : counts | std::views::reverse) type = &array_of(*type, count);
  return *type;
}

const Type& TypeReader::convert_typedef(Dwarf_Die entry) {
  const std::string name = text_attribute(entry, DW_AT_name);
  Dwarf_Die inner;
  const Type& meant = referenced_type(entry, inner) ? convert(inner, name) : store_->front();
  // A record may still be unfinished here, so it cannot be copied; an unnamed one has taken the alias.
  if (!meant.is_number() && meant.kind != TypeKind::pointer) return meant;
  Type& alias = store_->emplace_back(meant);
  alias.name = name;
  return alias;
}

const Type& TypeReader::convert(Dwarf_Die entry, const std::string& alias) {
  const Dwarf_Off offset = dwarf_dieoffset(&entry);
  if (const auto known = converted_.find(offset); known != converted_.end()) return *known->second;
  const int tag = dwarf_tag(&entry);
  if (tag == DW_TAG_const_type || tag == DW_TAG_volatile_type || tag == DW_TAG_restrict_type) return type_of(entry);
  if (tag == DW_TAG_array_type) return convert_array(entry);
  if (tag == DW_TAG_typedef) return *(converted_[offset] = &convert_typedef(entry));

  Type& type = store_->emplace_back(
      Type{.name = text_attribute(entry, DW_AT_name), .size = number_attribute(entry, DW_AT_byte_size)});
  if (type.name.empty()) type.name = alias;
  switch (tag) {
    case DW_TAG_pointer_type:
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type:
      type.target = &type_of(entry);
      type.kind = tag == DW_TAG_pointer_type ? TypeKind::pointer : TypeKind::reference;
      type.name = type.target->name + (tag == DW_TAG_pointer_type ? "*" : "&");
      type.size = sizeof(std::uint64_t);
      break;
    case DW_TAG_base_type: read_base(entry, type); break;
    case DW_TAG_subroutine_type: type.name = "function"; break;
    case DW_TAG_enumeration_type:
      type.kind = TypeKind::enumeration;
      for_each_child(entry, [&](Dwarf_Die item) {
        type.enumerators.push_back(
            {text_attribute(item, DW_AT_name), static_cast<std::int64_t>(number_attribute(item, DW_AT_const_value))});
      });
      break;
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
    case DW_TAG_union_type:
      // Known before its members are read, since one of them may point back at it.
      converted_[offset] = &type;
      if (declared_at(entry, sources_).known()) {
        read_members(entry, type);
      } else {
        read_library_record(entry, type);
      }
      break;
    default: break;
  }
  return *(converted_[offset] = &type);
}

void TypeReader::read_members(Dwarf_Die entry, Type& type) {
  type.kind = TypeKind::record;
  for_each_child(entry, [&](Dwarf_Die child) {
    const int tag = dwarf_tag(&child);
    if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) || flag_attribute(child, DW_AT_artificial) ||
        flag_attribute(child, DW_AT_bit_size) || flag_attribute(child, DW_AT_declaration) ||
        flag_attribute(child, DW_AT_virtuality)) {
      return;
    }
    const std::uint64_t offset = number_attribute(child, DW_AT_data_member_location);
    const std::string name = text_attribute(child, DW_AT_name);
    Dwarf_Die inner;
    if (!name.empty()) {
      type.members.push_back({name, &type_of(child), offset});
    } else if (plain_type(child, inner)) {
      // A base class or an anonymous union. It is read afresh, since its own type may be unfinished.
      const std::size_t first = type.members.size();
      read_members(inner, type);
      for (Member& member : type.members | std::views::drop(first)) member.offset += offset;
    }
  });
}

void TypeReader::read_library_record(Dwarf_Die entry, Type& type) {
  constexpr std::uint64_t max_plain_size = 64;
  const std::string stem = type.name.substr(0, type.name.find('<'));
  const Type* argument = nullptr;
  std::uint64_t length = 0;
  bool is_plain = type.size <= max_plain_size;
  for_each_child(entry, [&](Dwarf_Die child) {
    const int tag = dwarf_tag(&child);
    if (tag == DW_TAG_template_type_parameter && argument == nullptr) argument = &type_of(child);
    if (tag == DW_TAG_template_value_parameter) length = number_attribute(child, DW_AT_const_value);
    is_plain &=
        tag != DW_TAG_inheritance && !(tag == DW_TAG_member && text_attribute(child, DW_AT_name).starts_with('_'));
  });
  type.name = stem == "basic_string" ? "string"
              : argument == nullptr  ? stem
                                     : fmt::format("{}<{}>", stem, argument->name);
  const bool owns_pointer = stem == "basic_string" || stem == "unique_ptr" || stem == "shared_ptr" ||
                            (stem == "vector" && type.name != "vector<bool>");
  if (argument != nullptr && owns_pointer) {
    type.kind = TypeKind::container;
    type.target = argument->kind == TypeKind::array && argument->count == 0 ? argument->target : argument;
  } else if (argument != nullptr && stem == "array") {
    type = array_of(*argument, length);
  } else if (is_plain && !flag_attribute(entry, DW_AT_declaration)) {
    // Such as dim3 and float4.
    read_members(entry, type);
  }
}

}  // namespace warpstep::stepper
