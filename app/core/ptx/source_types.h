// The types of device code, from its debug information.
#pragma once

#include "core/ptx/dwarf.h"

namespace warpstep::ptx {

class SourceTypes {
 public:
  SourceTypes(const dwarf::Info& info, TypeStore& store) : info_(info), store_(store) {}

  /// The type that the entry at `offset` describes. One that cannot be followed is opaque.
  const Type& at(std::uint64_t offset, int depth = 0);

 private:
  const Type& array_of(const dwarf::Entry& entry, int depth);
  void add_members(Type& record, const dwarf::Entry& entry, int depth);

  const dwarf::Info& info_;
  TypeStore& store_;
  std::map<std::uint64_t, const Type*> known_;
};

}  // namespace warpstep::ptx
