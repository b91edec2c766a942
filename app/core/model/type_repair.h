// Makes types that came from a file safe to walk.
#pragma once

#include "core/model/type.h"

namespace warpstep {

/// Afterwards each type has the parts and the size that its kind calls for, members lie within their record, and none
/// holds itself or is so deep or so branched that walking it would take long. One that fails becomes opaque.
/// The types may refer only to each other and to `byte_type()`.
void repair_types(TypeStore& types);

}  // namespace warpstep
