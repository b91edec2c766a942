// Reads a source line against a step's memory, to learn which pointers it uses and what the learner calls them.
// It knows names, members, subscripts and integer arithmetic. Whatever else it meets is unknown, never guessed.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/model/value.h"

namespace warpstep::diagnosis {

struct PointerUse {
  std::string name;        ///< "grid->cells"
  std::string expression;  ///< "grid->cells[15]"; empty when the pointer is only passed on.
  Value value;             ///< Where the pointer is kept. For an array, the array.
  Pointer pointer;
  std::optional<Address> address;  ///< What `expression` refers to.
  std::optional<std::int64_t> index;
  std::string unset_name;  ///< A variable in the subscript that was never set.
  std::optional<Value> unset_value;

  bool is_dereferenced() const { return !expression.empty(); }
};

/// In the order in which they are evaluated, with the names of the innermost frame.
std::vector<PointerUse> read_pointer_uses(const Step& step, std::string_view line);

}  // namespace warpstep::diagnosis
