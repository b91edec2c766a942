// DWARF type entries to the model's types.
#pragma once

#include <elfutils/libdw.h>

#include <map>
#include <memory>

#include "core/model/source.h"
#include "core/model/type.h"

namespace warpstep::stepper {

/// Calls `visit(child)` for each direct child.
void for_each_child(Dwarf_Die parent, const auto& visit) {
  Dwarf_Die child;
  for (int status = dwarf_child(&parent, &child); status == 0; status = dwarf_siblingof(&child, &child)) visit(child);
}

/// These follow an entry to its declaration. A missing attribute reads as empty or zero.
std::string text_attribute(Dwarf_Die entry, unsigned name);
std::uint64_t number_attribute(Dwarf_Die entry, unsigned name);
bool flag_attribute(Dwarf_Die entry, unsigned name);
/// Unknown unless it is in one of the learner's files.
SourceLocation declared_at(Dwarf_Die entry, const Sources& sources);
/// The entry's type without const, volatile and typedefs. False when it has none.
bool plain_type(Dwarf_Die entry, Dwarf_Die& type);

class TypeReader {
 public:
  explicit TypeReader(const Sources& sources) : sources_(sources) {}

  /// The type that `entry` has: a variable's, a member's, a function's result.
  const Type& type_of(Dwarf_Die entry);
  const Type& array_of(const Type& element, std::uint64_t count);
  std::shared_ptr<const TypeStore> store() const { return store_; }

 private:
  const Type& convert(Dwarf_Die entry, const std::string& alias);
  const Type& convert_array(Dwarf_Die entry);
  const Type& convert_typedef(Dwarf_Die entry);
  void read_library_record(Dwarf_Die entry, Type& type);
  void read_members(Dwarf_Die entry, Type& type);

  const Sources& sources_;
  std::shared_ptr<TypeStore> store_ = std::make_shared<TypeStore>(1, Type{.name = "void"});
  std::map<Dwarf_Off, const Type*> converted_;
  std::map<std::pair<const Type*, std::uint64_t>, const Type*> arrays_;
};

}  // namespace warpstep::stepper
