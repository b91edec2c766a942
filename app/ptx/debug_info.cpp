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

  /// Passes over one attribute's value, and returns it if it is a string.
  std::string attribute(std::uint64_t form) {
    switch (form) {
      case DW_FORM_string: return text();
      case DW_FORM_flag_present: break;
      case DW_FORM_data1:
      case DW_FORM_flag: skip(1); break;
      case DW_FORM_data2: skip(2); break;
      case DW_FORM_data4:
      case DW_FORM_ref4:
      case DW_FORM_sec_offset:
      case DW_FORM_strp: skip(4); break;
      case DW_FORM_addr:
      case DW_FORM_data8:
      case DW_FORM_ref_addr: skip(8); break;
      case DW_FORM_sdata:
      case DW_FORM_udata: leb128(); break;
      case DW_FORM_block1: skip(fixed(1)); break;
      case DW_FORM_block2: skip(fixed(2)); break;
      case DW_FORM_block4: skip(fixed(4)); break;
      case DW_FORM_block:
      case DW_FORM_exprloc: skip(leb128()); break;
      default: rest_ = {};
    }
    return {};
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

}  // namespace

std::map<std::string, std::vector<std::string>> read_parameter_names(std::span<const std::uint8_t> abbreviations,
                                                                     std::span<const std::uint8_t> info) {
  constexpr std::uint64_t unit_header_size = 11;
  const auto table = read_abbreviations(Cursor(abbreviations));
  std::map<std::string, std::vector<std::string>> names;
  std::vector<std::string> parents;  // The linker name of each open entry that is a function.
  Cursor cursor(info);
  cursor.skip(unit_header_size);
  while (!cursor.at_end()) {
    const auto entry = table.find(cursor.leb128());
    if (entry == table.end()) {
      if (parents.empty()) break;
      parents.pop_back();
      continue;
    }
    std::string name;
    std::string linker_name;
    for (const auto& [attribute, form] : entry->second.attributes) {
      std::string text = cursor.attribute(form);
      if (attribute == DW_AT_name) {
        name = std::move(text);
      } else if (attribute == DW_AT_MIPS_linkage_name || attribute == DW_AT_linkage_name) {
        linker_name = std::move(text);
      }
    }
    if (entry->second.tag == DW_TAG_formal_parameter && !parents.empty()) names[parents.back()].push_back(name);
    if (entry->second.tag != DW_TAG_subprogram) name.clear();
    if (entry->second.has_children) parents.push_back(linker_name.empty() ? name : linker_name);
  }
  return names;
}

}  // namespace warpstep::ptx
