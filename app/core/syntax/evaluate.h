// Works out expressions against a step's memory. Names that the step lacks are looked up in the source. Whatever else
// is met is unknown, never guessed.
#pragma once

#include "core/model/value.h"
#include "core/syntax/code.h"

namespace warpstep::syntax {

/// Integer arithmetic as on paper: nothing wraps at 32 bits.
std::optional<std::int64_t> evaluate(const Sources& sources, const Step& step, const Expression& expression);

struct Measure {
  std::uint64_t bytes = 0;
  bool is_type = false;
  bool is_pointer = false;  ///< A variable or a member that is one.
};

/// Of a `sizeof`, for a built-in type or something in the step.
std::optional<Measure> measure(const Sources& sources, const Step& step, const Expression& size_of);

struct PointerUse {
  std::string name;        ///< "grid->cells"
  std::string expression;  ///< "grid->cells[15]"; empty when the pointer is only passed on.
  Value value;             ///< Where the pointer is kept. For an array, the array.
  Pointer pointer;
  std::optional<Address> address;  ///< What `expression` refers to.
  std::optional<std::int64_t> index;
  std::string unset_name;  ///< A variable in the subscript that was never set.
  std::optional<Value> unset_value;
  SourceRange range;

  bool is_dereferenced() const { return !expression.empty(); }
};

/// In the order in which the line's statements evaluate them.
std::vector<PointerUse> pointer_uses(const Sources& sources, const Step& step, SourceLocation location);

}  // namespace warpstep::syntax
