#include "core/replay/bool_variables.h"

#include <algorithm>
#include <ranges>

#include "core/syntax/tokens.h"

namespace warpstep::replay {
namespace {

const Type& bool_type() {
  static const Type type{TypeKind::boolean, "bool", 1};
  return type;
}

/// `selp.u16 flag, 1, 0, condition`
bool makes_flag(const ptx::Instruction& in) {
  return in.opcode == "selp" && in.has("u16") && in.operands.size() == 4 &&
         in.operands[0].kind == ptx::OperandKind::reg && in.operands[1].kind == ptx::OperandKind::integer &&
         in.operands[1].value == 1;
}

/// The line of the brace that closes the block which a line is in.
int end_of_block(std::span<const std::string_view> lines, int first) {
  Tokenizer tokenizer;
  int depth = 0;
  for (int number = first; number <= std::ssize(lines); ++number) {
    for (const Token& token : tokenizer.split(lines[number - 1]))
      depth += token.text == "{" ? 1 : token.text == "}" ? -1 : 0;
    if (depth < 0) return number;
  }
  return static_cast<int>(lines.size());
}

struct Assignment {
  std::string_view name;
  bool is_declaration = false;
};

std::vector<Assignment> assignments_on(std::string_view line) {
  const std::vector<Token> tokens = Tokenizer().split(line);
  std::vector<Assignment> found;
  bool declares = false;
  for (std::size_t i = 0; i + 2 < tokens.size(); ++i) {
    declares = tokens[i].text == "bool" || (declares && tokens[i].text != ";");
    if (tokens[i].kind != TokenKind::word) continue;
    std::string_view rest = line.substr(tokens[i + 1].text.data() - line.data());
    if (rest.find_first_of("|&^") == 0) rest.remove_prefix(1);
    if (rest.starts_with('=') && !rest.starts_with("==")) found.push_back({tokens[i].text, declares});
  }
  return found;
}

}  // namespace

void add_flags(const Replay& replay, const ptx::Function& function, std::vector<ptx::SourceVariable>& variables) {
  const std::vector<ptx::Instruction>& code = function.instructions;
  std::map<SourceLocation, std::vector<std::uint32_t>> makers;
  for (std::uint32_t pc = 0; pc < code.size(); ++pc) {
    if (const SourceLocation line = replay.locate(code[pc].location); line.known() && makes_flag(code[pc]))
      makers[line].push_back(pc);
  }
  for (const auto& [line, pcs] : makers) {
    const std::vector<std::string_view> lines = replay.sources().files[line.file].lines();
    if (line.line > std::ssize(lines)) continue;
    const auto find = [&](std::string_view name) {
      return std::find_if(variables.rbegin(), variables.rend(), [&](const ptx::SourceVariable& variable) {
        return variable.name == name && variable.type->kind == TypeKind::boolean && pcs[0] >= variable.begin &&
               pcs[0] < variable.end;
      });
    };
    std::vector<Assignment> assignments = assignments_on(lines[line.line - 1]);
    std::erase_if(assignments,
                  [&](Assignment one) { return !one.is_declaration && find(one.name) == variables.rend(); });
    // With any other count, there is no telling which result is whose.
    if (assignments.size() != pcs.size()) continue;
    for (std::size_t i = 0; i < pcs.size(); ++i) {
      const ptx::Location place = code[pcs[i]].location;
      if (find(assignments[i].name) == variables.rend()) {
        const int last_line = end_of_block(lines, line.line);
        std::uint32_t end = pcs[i] + 1;
        for (std::uint32_t pc = end; pc < code.size(); ++pc) {
          const ptx::Location at = code[pc].location;
          if (at.file == place.file && at.line >= line.line && at.line <= last_line) end = pc + 1;
        }
        variables.push_back({std::string(assignments[i].name), &bool_type(), place, false, pcs[0], end});
      }
      find(assignments[i].name)->ranges.push_back({pcs[i] + 1, pcs[i] + 1, code[pcs[i]].operands[0].index});
    }
  }
}

}  // namespace warpstep::replay
