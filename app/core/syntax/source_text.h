// What the learner wrote around a line, read as text: a call's arguments, and how a name got its value.
// It only ever adds words to a finding or backs up what was observed, and what it cannot follow is unknown.
#pragma once

#include <optional>

#include "core/model/step.h"

namespace warpstep::diagnosis {

/// The arguments, as written, of the call of `function` at `location`. For "<<<", those of the launch's configuration.
std::vector<std::string> call_arguments(const Sources& sources, SourceLocation location, std::string_view function);

/// An expression, and where it stands.
struct Written {
  std::string text;
  SourceLocation location;
};

/// The nearest assignment to `name` above `location`, or its #define.
std::optional<Written> definition_of(const Sources& sources, const std::string& name, SourceLocation location);
/// The built-in type in the nearest declaration of `name` above `location`; empty if there is none.
std::string declared_type(const Sources& sources, const std::string& name, SourceLocation location);
/// `expression`, then the definitions of the names in it, and so on for a few levels.
std::vector<Written> with_definitions(const Sources& sources, const Written& expression);
/// What the counter of each `for` starts from, between `location` and the end of its function.
std::vector<Written> loop_starts_below(const Sources& sources, SourceLocation location);
/// The declaration of a name on the line that gives it no value; its `text` is the name.
std::optional<Written> valueless_declaration(const Sources& sources, SourceLocation location);

std::vector<std::string> names_in(std::string_view expression);
/// Among the globals and those of the innermost frame. Null when there is none.
const Region* find_variable(const Step& step, std::string_view name);
/// Of a built-in type, or of a variable or its element as `step` has it.
std::optional<std::uint64_t> size_of(const Step& step, std::string_view operand);
/// Integer arithmetic as on paper: nothing wraps at 32 bits. Names are looked up in `step`, then in the source.
std::optional<std::int64_t> evaluate(const Sources& sources, const Step& step, const Written& expression);
/// Whether it is known that no division leaves a remainder in a number or a `dim3`.
bool divides_exactly(const Sources& sources, const Step& step, const Written& expression);

}  // namespace warpstep::diagnosis
