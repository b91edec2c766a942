// Literals and variable declarations, which modules and function bodies share.
#pragma once

#include "core/ptx/lexer.h"
#include "core/ptx/module.h"

namespace warpstep::ptx {

/// An integer or floating-point literal (4.5 Constants).
Operand parse_literal(Lexer& lexer);

/// A literal's bits as a value of `type`.
std::uint64_t literal_bits(const Operand& literal, ScalarType type);

/// From just after the state space up to, but not including, the `;` or `,` (5.4 Variables).
Variable parse_variable(Lexer& lexer, StateSpace space);

}  // namespace warpstep::ptx
