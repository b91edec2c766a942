#include "core/ptx/dwarf.h"

#include <dwarf.h>

namespace warpstep::ptx::dwarf {
namespace {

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

void read_entry(Cursor& cursor, const Abbreviation& layout, Entry& entry) {
  entry.tag = layout.tag;
  for (const auto& [attribute, form] : layout.attributes) {
    const bool is_place = attribute == DW_AT_location || attribute == DW_AT_data_member_location;
    if (form == DW_FORM_string) {
      std::string text = cursor.text();
      if (attribute == DW_AT_name) entry.name = text;
      if (attribute == DW_AT_MIPS_linkage_name || attribute == DW_AT_linkage_name) entry.linker_name = text;
      continue;
    }
    if (form == DW_FORM_block1 && is_place) {
      entry.place = cursor.take(cursor.fixed(1));
      continue;
    }
    const bool is_block = form == DW_FORM_block1 && attribute == DW_AT_const_value;
    const std::uint64_t number = is_block ? Cursor(cursor.take(cursor.fixed(1))).fixed(8) : cursor.attribute(form);
    switch (attribute) {
      case DW_AT_location: entry.place_list = number; break;
      case DW_AT_type: entry.type = number; break;
      case DW_AT_abstract_origin:
      case DW_AT_specification: entry.origin = number; break;
      case DW_AT_low_pc: entry.begin = number; break;
      case DW_AT_high_pc: entry.end = number; break;
      case DW_AT_decl_file: entry.declared.file = static_cast<int>(number); break;
      case DW_AT_decl_line: entry.declared.line = static_cast<int>(number); break;
      case DW_AT_call_file: entry.called_at.file = static_cast<int>(number); break;
      case DW_AT_call_line: entry.called_at.line = static_cast<int>(number); break;
      case DW_AT_byte_size:
      case DW_AT_count: entry.size = number; break;
      case DW_AT_upper_bound: entry.size = number + 1; break;
      case DW_AT_encoding: entry.encoding = number; break;
      case DW_AT_const_value: entry.constant = number; break;
      case DW_AT_bit_size: entry.is_bit_field = true; break;
      default: break;
    }
  }
}

}  // namespace

std::uint64_t Cursor::attribute(std::uint64_t form) {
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
    case DW_FORM_sdata: return signed_leb128();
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

const Entry* Entry::within(std::uint64_t outer_tag) const {
  const Entry* outer = parent;
  while (outer != nullptr && outer->tag != outer_tag) outer = outer->parent;
  return outer;
}

const Entry* Info::at(std::uint64_t offset) const {
  const auto found = entries.find(offset);
  return found == entries.end() ? nullptr : &found->second;
}

std::optional<std::uint32_t> Info::position(const Function& function, std::uint64_t number) const {
  const auto found = function.labels.find(label(number));
  return found == function.labels.end() ? std::nullopt : std::optional(found->second);
}

std::map<std::uint64_t, Entry> read_entries(std::span<const std::uint8_t> abbreviations,
                                            std::span<const std::uint8_t> info) {
  constexpr std::uint64_t unit_header_size = 11;
  constexpr std::size_t max_depth = 256;
  const auto table = read_abbreviations(Cursor(abbreviations));
  std::map<std::uint64_t, Entry> entries;
  std::vector<Entry*> parents;
  Cursor cursor(info);
  cursor.skip(unit_header_size);
  while (!cursor.at_end() && parents.size() < max_depth) {
    const std::uint64_t offset = info.size() - cursor.left();
    const auto layout = table.find(cursor.leb128());
    if (layout == table.end()) {
      if (parents.empty()) break;
      parents.pop_back();
      continue;
    }
    Entry& entry = entries.emplace_hint(entries.end(), offset, Entry())->second;
    read_entry(cursor, layout->second, entry);
    if (!parents.empty()) {
      entry.parent = parents.back();
      parents.back()->children.push_back(&entry);
    }
    if (layout->second.has_children) parents.push_back(&entry);
  }
  return entries;
}

}  // namespace warpstep::ptx::dwarf
