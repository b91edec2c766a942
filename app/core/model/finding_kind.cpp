#include "core/model/finding_kind.h"

#include <algorithm>
#include <magic_enum/magic_enum.hpp>

namespace warpstep {

std::string name_of(FindingKind kind) {
  std::string name(magic_enum::enum_name(kind));
  std::ranges::replace(name, '_', '-');
  return name;
}

}  // namespace warpstep
