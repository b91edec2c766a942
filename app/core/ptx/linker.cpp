// Joins the PTX of files that were compiled with -rdc=true, as nvlink joins their machine code.

#include <charconv>
#include <set>

#include "core/ptx/parser.h"

namespace warpstep::ptx {
namespace {

using Names = std::set<std::string, std::less<>>;

/// 11.6: all words of the declarations that other files can see, or that refer to other files.
Names linked_words(std::string_view text) {
  Names words;
  for (const std::string_view directive : {"\n.visible ", "\n.weak ", "\n.common ", "\n.extern "}) {
    for (std::size_t at = 0; (at = text.find(directive, at)) != std::string_view::npos;) {
      ++at;
      for (Lexer lexer(text.substr(at, text.find_first_of("=\n", at) - at)); !lexer.at_end();)
        words.emplace(lexer.take());
    }
  }
  return words;
}

/// Fits one file's names, and the numbers of its source files, into the whole.
struct Renamer {
  int first_file = 0;
  std::map<std::string, std::string> names;

  void apply(Variable& variable) const {
    apply(variable.name);
    for (Relocation& relocation : variable.relocations) apply(relocation.symbol);
  }

  void apply(Function& function) const {
    apply(function.name);
    for (SourceVariable& variable : function.source_variables) variable.declared.file += first_file;
    for (Instruction& instruction : function.instructions) {
      for (Operand& operand : instruction.operands) apply(operand);
      // 0 is no file.
      if (instruction.location.file != 0) instruction.location.file += first_file;
      if (instruction.inlined_at.file != 0) instruction.inlined_at.file += first_file;
    }
  }

  void apply(std::string& name) const {
    if (const auto found = names.find(name); found != names.end()) name = found->second;
  }

  void apply(Operand& operand) const {
    if (operand.kind == OperandKind::name) apply(operand.name);
    for (Operand& item : operand.items) apply(item);
  }
};

}  // namespace

Module link(std::span<const std::string_view> texts, Detail detail) {
  if (texts.size() == 1) return parse(texts[0], detail);
  std::vector<Names> linked;
  Names taken;
  for (const std::string_view text : texts) {
    const Names& words = linked.emplace_back(linked_words(text));
    taken.insert(words.begin(), words.end());
  }

  Module whole;
  for (std::size_t i = 0; i < texts.size(); ++i) {
    Module unit = parse(texts[i], detail);
    whole.types.insert(whole.types.end(), unit.types.begin(), unit.types.end());
    const int first_file = whole.files.empty() ? 0 : whole.files.rbegin()->first + 1;
    Renamer renamer{first_file};
    const auto keep_apart = [&](const std::string& name) {
      if (!linked[i].contains(name) && !taken.insert(name).second) renamer.names[name] = name + "." + std::to_string(i);
    };
    for (const auto& [name, variable] : unit.variables) keep_apart(name);
    for (const auto& [name, function] : unit.functions) keep_apart(name);
    for (auto& [number, path] : unit.files) whole.files[first_file + number] = std::move(path);
    // A definition replaces a declaration. Two definitions are weak ones, and the first serves.
    for (auto& [old_name, variable] : unit.variables) {
      renamer.apply(variable);
      const auto [known, is_new] = whole.variables.try_emplace(variable.name);
      if (is_new || known->second.is_extern) known->second = std::move(variable);
    }
    for (auto& [old_name, function] : unit.functions) {
      renamer.apply(function);
      Function& known = whole.functions[function.name];
      if (!known.has_body) known = std::move(function);
    }
  }
  return whole;
}

// The form is __nv_static_<length>_<that many characters>_<name>.
std::string without_file_prefix(std::string_view symbol) {
  constexpr std::string_view lead = "__nv_static_";
  if (!symbol.starts_with(lead)) return std::string(symbol);
  std::size_t length = 0;
  const char* rest = std::from_chars(symbol.data() + lead.size(), symbol.data() + symbol.size(), length).ptr;
  const std::size_t start = rest - symbol.data() + length + 2;
  return std::string(start < symbol.size() ? symbol.substr(start) : symbol);
}

}  // namespace warpstep::ptx
