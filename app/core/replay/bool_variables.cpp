#include "core/replay/variables.h"

#include <algorithm>

#include "core/syntax/code.h"

namespace warpstep::replay {
namespace {

/// `selp.u16 flag, 1, 0, condition`
bool makes_flag(const ptx::Instruction& in) {
  return in.opcode == "selp" && in.has("u16") && in.operands.size() == 4 &&
         in.operands[0].kind == ptx::OperandKind::reg && in.operands[1].kind == ptx::OperandKind::integer &&
         in.operands[1].value == 1;
}

struct Assignment {
  std::string_view name;
  int scope_end = 0;  ///< The last line of its scope, if this declares it as a `bool`.
};

std::vector<Assignment> assignments_on(const Sources& sources, SourceLocation line) {
  const auto may_set_flag = [&](const syntax::Expression& part) {
    return part.form == syntax::Form::assignment && part.operands[0].form == syntax::Form::name &&
           part.symbol.find_first_of("=|&^") == 0 && part.range.end_line >= line.line && part.range.begin <= line;
  };
  std::vector<Assignment> found;
  for (const syntax::Expression& assignment : syntax::find_at(sources, line, may_set_flag)) {
    const syntax::Expression& name = assignment.operands[0];
    const syntax::Declaration* declared = declaration_of(sources, name.symbol, name.site);
    const bool is_new = declared != nullptr && declared->range == name.range &&
                        plain_type(sources, declared->type, name.site) == "bool";
    found.push_back({name.symbol, is_new ? declared->last_line : 0});
  }
  return found;
}

}  // namespace

void add_flags(const Replay& replay, const ptx::Function& function, std::vector<ptx::SourceVariable>& variables) {
  static const Type bool_type{TypeKind::boolean, "bool", 1};
  const std::vector<ptx::Instruction>& code = function.instructions;
  std::map<SourceLocation, std::vector<std::uint32_t>> makers;
  for (std::uint32_t pc = 0; pc < code.size(); ++pc) {
    if (const SourceLocation line = replay.locate(code[pc].location); line.known() && makes_flag(code[pc]))
      makers[line].push_back(pc);
  }
  for (const auto& [line, pcs] : makers) {
    const auto find = [&](std::string_view name) {
      return std::find_if(variables.rbegin(), variables.rend(), [&](const ptx::SourceVariable& variable) {
        return variable.name == name && variable.type->kind == TypeKind::boolean && pcs[0] >= variable.begin &&
               pcs[0] < variable.end;
      });
    };
    std::vector<Assignment> assignments = assignments_on(replay.sources(), line);
    std::erase_if(assignments,
                  [&](Assignment one) { return one.scope_end == 0 && find(one.name) == variables.rend(); });
    // With any other count, there is no telling which result is whose.
    if (assignments.size() != pcs.size()) continue;
    for (std::size_t i = 0; i < pcs.size(); ++i) {
      const ptx::Location place = code[pcs[i]].location;
      if (find(assignments[i].name) == variables.rend()) {
        std::uint32_t end = pcs[i] + 1;
        for (std::uint32_t pc = end; pc < code.size(); ++pc) {
          const ptx::Location at = code[pc].location;
          if (at.file == place.file && at.line >= line.line && at.line <= assignments[i].scope_end) end = pc + 1;
        }
        variables.push_back({std::string(assignments[i].name), &bool_type, place, false, pcs[0], end});
      }
      find(assignments[i].name)->ranges.push_back({pcs[i] + 1, pcs[i] + 1, code[pcs[i]].operands[0].index});
    }
  }
}

}  // namespace warpstep::replay
