#include "core/model/type.h"

#include <algorithm>

namespace warpstep {

bool Type::holds_pointers() const {
  if (kind == TypeKind::array) return target->holds_pointers();
  return is_pointer_like() ||
         std::ranges::any_of(members, [](const Member& member) { return member.type->holds_pointers(); });
}

const Type& byte_type() {
  static const Type type{.kind = TypeKind::unsigned_integer, .name = "byte", .size = 1};
  return type;
}

}  // namespace warpstep
