#include "ptx/debug_info.h"

#include <dwarf.h>

#include <algorithm>

namespace warpstep::ptx {
namespace {

/// Reads zeros once it is past the end.
class Cursor {
 public:
  explicit Cursor(std::span<const std::uint8_t> bytes) : rest_(bytes) {}

  bool at_end() const { return rest_.empty(); }
  void skip(std::uint64_t count) { rest_ = rest_.subspan(std::min(count, rest_.size())); }
  std::uint64_t fixed(unsigned size) {
    std::uint64_t value = 0;
    for (unsigned i = 0; i < size && i < rest_.size(); ++i) value |= std::uint64_t{rest_[i]} << (8 * i);
    skip(size);
    return value;
  }
  std::uint64_t leb128() {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const std::uint64_t byte = fixed(1);
      value |= (byte & 0x7FU) << shift;
      if (byte < 0x80) break;
    }
    return value;
  }
  std::string text() {
    std::string value(rest_.begin(), std::ranges::find(rest_, 0));
    skip(value.size() + 1);
    return value;
  }

  std::size_t left() const { return rest_.size(); }

  /// Passes over an attribute's value, and returns it if it is a number.
  std::uint64_t attribute(std::uint64_t form) {
    switch (form) {
      case DW_FORM_string: text(); break;
      case DW_FORM_flag_present: break;
      case DW_FORM_data1:
      case DW_FORM_flag: return fixed(1);
      case DW_FORM_data2: return fixed(2);
      case DW_FORM_data4:
      case DW_FORM_ref4:
      case DW_FORM_sec_offset:
      case DW_FORM_strp: return fixed(4);
      case DW_FORM_addr:
      case DW_FORM_data8:
      case DW_FORM_ref_addr: return fixed(8);
      case DW_FORM_sdata:
      case DW_FORM_udata: return leb128();
      case DW_FORM_block1: skip(fixed(1)); break;
      case DW_FORM_block2: skip(fixed(2)); break;
      case DW_FORM_block4: skip(fixed(4)); break;
      case DW_FORM_block:
      case DW_FORM_exprloc: skip(leb128()); break;
      default: rest_ = {};
    }
    return 0;
  }

 private:
  std::span<const std::uint8_t> rest_;
};

struct Abbreviation {
  std::uint64_t tag = 0;
  bool has_children = false;
  std::vector<std::pair<std::uint64_t, std::uint64_t>> attributes;  ///< Name and form.
};

std::map<std::uint64_t, Abbreviation> read_abbreviations(Cursor cursor) {
  std::map<std::uint64_t, Abbreviation> table;
  while (const std::uint64_t code = cursor.leb128()) {
    Abbreviation& entry = table[code] = {cursor.leb128(), cursor.fixed(1) != 0};
    while (const std::uint64_t name = cursor.leb128()) entry.attributes.emplace_back(name, cursor.leb128());
    cursor.leb128();
  }
  return table;
}

struct Entry {
  std::uint64_t tag = 0;
  std::string name;
  std::string linker_name;
  std::uint64_t type = 0;  ///< The offset of another entry.
  std::uint64_t size = 0;  ///< In bytes; for a subrange, its count.
  std::vector<std::uint64_t> extents;
  InlinedCall call;
  std::optional<std::uint32_t> local_offset;
  const Entry* function = nullptr;  ///< The one that it is in.

  const std::string& key() const { return linker_name.empty() ? name : linker_name; }
};

Entry read_entry(Cursor& cursor, const Abbreviation& layout) {
  Entry entry{layout.tag};
  for (const auto& [attribute, form] : layout.attributes) {
    if (form == DW_FORM_string) {
      std::string text = cursor.text();
      if (attribute == DW_AT_name) entry.name = text;
      if (attribute == DW_AT_MIPS_linkage_name || attribute == DW_AT_linkage_name) entry.linker_name = text;
      continue;
    }
    // A variable in local memory is at the frame's depot, plus a constant.
    if (Cursor place = cursor; attribute == DW_AT_location && form == DW_FORM_block1 &&
                               place.fixed(1) > 1 + sizeof(Address) && place.fixed(1) == DW_OP_addr) {
      place.skip(sizeof(Address));
      if (place.fixed(1) == DW_OP_plus_uconst) entry.local_offset = place.leb128();
    }
    const std::uint64_t number = cursor.attribute(form);
    if (attribute == DW_AT_type) entry.type = number;
    if (attribute == DW_AT_low_pc) entry.call.begin = number;
    if (attribute == DW_AT_high_pc) entry.call.end = number;
    if (attribute == DW_AT_call_file) entry.call.file = static_cast<int>(number);
    if (attribute == DW_AT_call_line) entry.call.line = static_cast<int>(number);
    if (attribute == DW_AT_byte_size || attribute == DW_AT_count) entry.size = number;
    if (attribute == DW_AT_upper_bound) entry.size = number + 1;
  }
  return entry;
}

DeviceVariable describe(const std::map<std::uint64_t, Entry>& entries, const Entry& declared) {
  constexpr int max_depth = 32;
  DeviceVariable variable{declared.name};
  auto type = entries.find(declared.type);
  for (int depth = 0; type != entries.end() && depth < max_depth; ++depth, type = entries.find(type->second.type)) {
    const Entry& entry = type->second;
    const bool is_pointer = entry.tag == DW_TAG_pointer_type;
    variable.extents.insert(variable.extents.end(), entry.extents.begin(), entry.extents.end());
    if (!is_pointer && (entry.size == 0 || entry.tag == DW_TAG_array_type)) continue;
    variable.element = is_pointer ? "pointer" : entry.name.empty() ? "element" : entry.name;
    variable.element_size = is_pointer ? sizeof(Address) : entry.size;
    break;
  }
  return variable;
}

}  // namespace

DebugInfo read_debug_info(std::span<const std::uint8_t> abbreviations, std::span<const std::uint8_t> info) {
  constexpr std::uint64_t unit_header_size = 11;
  const auto table = read_abbreviations(Cursor(abbreviations));
  DebugInfo found;
  std::map<std::uint64_t, Entry> entries;
  std::vector<Entry*> parents;
  Cursor cursor(info);
  cursor.skip(unit_header_size);
  while (!cursor.at_end()) {
    const std::uint64_t offset = info.size() - cursor.left();
    const auto layout = table.find(cursor.leb128());
    if (layout == table.end()) {
      if (parents.empty()) break;
      parents.pop_back();
      continue;
    }
    Entry& entry = entries[offset] = read_entry(cursor, layout->second);
    if (Entry* parent = parents.empty() ? nullptr : parents.back()) {
      entry.function = parent->tag == DW_TAG_subprogram ? parent : parent->function;
      if (entry.tag == DW_TAG_subrange_type) parent->extents.push_back(entry.size);
      if (entry.tag == DW_TAG_formal_parameter && parent->tag == DW_TAG_subprogram) {
        found.parameter_names[parent->key()].push_back(entry.name);
      }
    }
    const auto outer = std::find_if(parents.rbegin(), parents.rend(),
                                    [](const Entry* parent) { return parent->tag != DW_TAG_lexical_block; });
    if (entry.tag == DW_TAG_inlined_subroutine && outer != parents.rend() && (*outer)->tag == DW_TAG_subprogram) {
      found.inlined_calls[(*outer)->key()].push_back(entry.call);
    }
    if (layout->second.has_children) parents.push_back(&entry);
  }
  for (const auto& [offset, entry] : entries) {
    if (entry.tag != DW_TAG_variable) continue;
    const DeviceVariable variable = describe(entries, entry);
    if (!entry.linker_name.empty()) found.variables[entry.linker_name] = variable;
    if (entry.local_offset && entry.function != nullptr && !variable.extents.empty() &&
        variable.element != DeviceVariable().element) {
      found.local_arrays[entry.function->key()].push_back({*entry.local_offset, variable});
    }
  }
  return found;
}

}  // namespace warpstep::ptx
