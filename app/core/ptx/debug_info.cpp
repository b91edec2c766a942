#include "core/ptx/parts.h"

#include <dwarf.h>

#include "core/base/names.h"

namespace warpstep::ptx {
namespace {

using dwarf::Entry;

DeviceVariable describe(const dwarf::Info& info, const Entry& declared) {
  constexpr int max_depth = 32;
  DeviceVariable variable{declared.name};
  const Entry* type = info.at(declared.type);
  for (int depth = 0; type != nullptr && depth < max_depth; ++depth, type = info.at(type->type)) {
    const bool is_pointer = type->tag == DW_TAG_pointer_type;
    for (const Entry* child : type->children) {
      if (child->tag == DW_TAG_subrange_type) variable.extents.push_back(child->size);
    }
    if (!is_pointer && (type->size == 0 || type->tag == DW_TAG_array_type)) continue;
    variable.element = is_pointer ? "pointer" : type->name.empty() ? "element" : type->name;
    variable.element_size = is_pointer ? sizeof(Address) : type->size;
    break;
  }
  return variable;
}

/// Under -G, a function that had to be inlined has only its own lines, and not that of its call.
void mark_inlined(Function& function, const Entry& call, const dwarf::Info& info) {
  if (call.within(DW_TAG_inlined_subroutine) != nullptr) return;
  for (std::uint32_t i = info.position(function, call.begin).value_or(0),
                     end = info.position(function, call.end).value_or(0);
       i < end; ++i) {
    function.instructions[i].inlined_at = call.called_at;
  }
}

void add_to_function(Function& function, const Entry& entry, const dwarf::Info& info) {
  if (entry.tag == DW_TAG_inlined_subroutine) mark_inlined(function, entry, info);
  if (entry.tag == DW_TAG_formal_parameter && entry.parent->tag == DW_TAG_subprogram)
    function.parameter_names.push_back(entry.name);
  const auto offset = entry.tag == DW_TAG_variable ? depot_offset(entry) : std::nullopt;
  if (!offset) return;
  DeviceVariable variable = describe(info, entry);
  if (!variable.extents.empty() && variable.element != DeviceVariable().element)
    function.local_arrays.push_back({*offset, std::move(variable)});
}

}  // namespace

std::optional<std::uint32_t> depot_offset(const Entry& variable) {
  dwarf::Cursor place(variable.place);
  if (place.fixed(1) != DW_OP_addr) return std::nullopt;
  place.skip(sizeof(Address));
  return place.fixed(1) == DW_OP_plus_uconst ? std::optional(place.leb128()) : std::nullopt;
}

void add_source_names(Module& module, const dwarf::Info& info) {
  std::map<std::string_view, const Entry*> named;
  for (const auto& [offset, entry] : info.entries) {
    if (entry.tag == DW_TAG_variable && !entry.linker_name.empty()) named[entry.linker_name] = &entry;
    const Entry* owner = entry.within(DW_TAG_subprogram);
    const auto function = owner == nullptr ? module.functions.end() : module.functions.find(owner->key());
    if (function != module.functions.end()) add_to_function(function->second, entry, info);
  }
  const auto describe_shared = [&](Variable& variable) {
    if (variable.space != StateSpace::shared) return;
    const auto found = named.find(variable.name);
    variable.source = found != named.end()
                          ? describe(info, *found->second)
                          : DeviceVariable{.name = readable_name(variable.name), .extents = {variable.size}};
  };
  for (auto& [name, variable] : module.variables) describe_shared(variable);
  for (auto& [name, function] : module.functions) std::ranges::for_each(function.variables, describe_shared);
}

}  // namespace warpstep::ptx
