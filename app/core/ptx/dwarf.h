// The DWARF that `nvcc -G` writes into PTX as data sections. It is not in an ELF file, so libdw cannot read it.
#pragma once

#include <algorithm>
#include <span>

#include "core/ptx/module.h"

namespace warpstep::ptx::dwarf {

/// Reads zeros once it is past the end.
class Cursor {
 public:
  explicit Cursor(std::span<const std::uint8_t> bytes) : rest_(bytes) {}

  bool at_end() const { return rest_.empty(); }
  void skip(std::uint64_t count) { rest_ = rest_.subspan(std::min<std::uint64_t>(count, rest_.size())); }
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
  std::int64_t signed_leb128() {
    const std::size_t before = left();
    const std::uint64_t value = leb128();
    const std::uint64_t bits = 7 * (before - left());
    return bits == 0 || bits >= 64 ? static_cast<std::int64_t>(value)
                                   : static_cast<std::int64_t>(value << (64 - bits)) >> (64 - bits);
  }

  std::span<const std::uint8_t> take(std::uint64_t count) {
    const auto taken = rest_.first(std::min<std::uint64_t>(count, rest_.size()));
    skip(count);
    return taken;
  }

  std::string text() {
    std::string value(rest_.begin(), std::ranges::find(rest_, 0));
    skip(value.size() + 1);
    return value;
  }

  std::size_t left() const { return rest_.size(); }

  /// Passes over an attribute's value, and returns it if it is a number.
  std::uint64_t attribute(std::uint64_t form);

 private:
  std::span<const std::uint8_t> rest_;
};

/// Other entries are named by their offsets, and places in code by the numbers of their labels.
struct Entry {
  std::uint64_t tag = 0;
  const Entry* parent = nullptr;
  std::vector<const Entry*> children;
  std::string name;
  std::string linker_name;
  std::uint64_t type = 0;
  std::uint64_t origin = 0;  ///< The entry that says the rest, for a definition or an inlined copy.
  std::uint64_t size = 0;    ///< In bytes; for a subrange, its count.
  std::uint64_t encoding = 0;
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  Location declared;
  Location called_at;
  std::span<const std::uint8_t> place;  ///< An expression for where a variable or a member is.
  std::optional<std::uint64_t> place_list;
  std::optional<std::uint64_t> constant;
  bool is_bit_field = false;

  const std::string& key() const { return linker_name.empty() ? name : linker_name; }
  /// The nearest entry around this one that has the tag, or null.
  const Entry* within(std::uint64_t outer_tag) const;
};

struct Info {
  std::map<std::uint64_t, Entry> entries;
  std::span<const std::uint8_t> place_lists;
  std::vector<std::string_view> labels;

  /// Null when there is none.
  const Entry* at(std::uint64_t offset) const;
  std::string_view label(std::uint64_t number) const { return number < labels.size() ? labels[number] : ""; }
  /// The index of the instruction that a label stands before. Empty when it is not in the function.
  std::optional<std::uint32_t> position(const Function& function, std::uint64_t number) const;
};

/// The entries point into `info`. Reading stops quietly at what it cannot follow.
std::map<std::uint64_t, Entry> read_entries(std::span<const std::uint8_t> abbreviations,
                                            std::span<const std::uint8_t> info);

}  // namespace warpstep::ptx::dwarf
