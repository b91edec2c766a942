#include "core/ptx/source_variables.h"

#include <dwarf.h>

#include "core/model/type_repair.h"
#include "core/ptx/debug_info.h"
#include "core/ptx/source_types.h"

namespace warpstep::ptx {
namespace {

using dwarf::Cursor;
using dwarf::Entry;
using Home = SourceVariable::Home;

/// A register's number spells its name, a letter a byte.
std::string register_name(std::uint64_t number) {
  std::string name;
  for (; number != 0; number >>= 8U) name.insert(name.begin(), static_cast<char>(number & 0xFFU));
  return name;
}

class FunctionReader {
 public:
  FunctionReader(Function& function, const dwarf::Info& info, SourceTypes& types)
      : function_(function), info_(info), types_(types) {
    for (const Instruction& instruction : function.instructions) {
      for (const Operand& operand : instruction.operands) note_registers(operand);
    }
  }

  void read_scope(const Entry& scope, std::uint32_t begin, std::uint32_t end) {
    for (const Entry* child : scope.children) {
      if (child->tag == DW_TAG_variable || child->tag == DW_TAG_formal_parameter) read_variable(*child, begin, end);
    }
    for (const Entry* child : scope.children) {
      if (child->tag != DW_TAG_lexical_block && child->tag != DW_TAG_inlined_subroutine) continue;
      read_scope(*child, info_.position(function_, child->begin).value_or(begin),
                 info_.position(function_, child->end).value_or(end));
    }
  }

 private:
  void note_registers(const Operand& operand) {
    if (operand.kind == OperandKind::reg) registers_.emplace(operand.name, operand.index);
    for (const Operand& item : operand.items) note_registers(item);
  }

  void add_range(SourceVariable& variable, Cursor place, std::uint32_t begin, std::uint32_t end) const {
    const std::uint64_t operation = place.fixed(1);
    if (operation != DW_OP_regx && operation != DW_OP_bregx) return;
    const auto found = registers_.find(register_name(place.leb128()));
    const bool is_address = operation == DW_OP_bregx;
    if (found != registers_.end() && (!is_address || place.leb128() == 0) && place.at_end())
      variable.ranges.push_back({begin, end, found->second, is_address});
  }

  void read_list(SourceVariable& variable, std::uint64_t offset) const {
    Cursor list(info_.place_lists);
    list.skip(offset);
    while (const std::uint64_t first = list.fixed(sizeof(Address))) {
      const auto begin = info_.position(function_, first);
      const auto end = info_.position(function_, list.fixed(sizeof(Address)));
      const Cursor place(list.take(list.fixed(2)));
      if (begin && end) add_range(variable, place, *begin, *end);
    }
  }

  /// False for a variable that belongs to no thread, as a shared or a static one does.
  bool read_place(SourceVariable& variable, const Entry& entry) const {
    Cursor place(entry.place);
    if (place.fixed(1) != DW_OP_addr) {
      add_range(variable, Cursor(entry.place), 0, function_.instructions.size());
      return true;
    }
    const std::string_view symbol = info_.label(place.fixed(sizeof(Address)));
    if (symbol.starts_with("__local_depot")) {
      variable.home = Home::depot;
      variable.value = depot_offset(entry).value_or(0);
      return true;
    }
    const auto parameter = std::ranges::find_if(
        function_.parameters, [&](std::uint32_t index) { return function_.variables[index].name == symbol; });
    variable.home = Home::parameter;
    variable.value = parameter - function_.parameters.begin();
    return parameter != function_.parameters.end();
  }

  void read_variable(const Entry& entry, std::uint32_t begin, std::uint32_t end) {
    const Entry* origin = info_.at(entry.origin);
    const Entry& declared = origin != nullptr ? *origin : entry;
    if (declared.name.empty()) return;
    SourceVariable variable{
        declared.name, &types_.at(declared.type), declared.declared, entry.tag == DW_TAG_formal_parameter, begin, end};
    // `this` is declared where its function is.
    if (const Entry* owner = declared.parent; variable.declared.line == 0 && owner != nullptr) {
      const Entry* first = info_.at(owner->origin);
      variable.declared = owner->declared.file == 0 && first != nullptr ? first->declared : owner->declared;
    }
    for (const Entry* call = &entry; (call = call->within(DW_TAG_inlined_subroutine)) != nullptr;
         ++variable.inline_depth) {
      const Entry* callee = info_.at(call->origin);
      if (variable.inline_depth == 0 && callee != nullptr) variable.inlined_function = callee->name;
    }
    if (entry.constant) {
      variable.home = Home::constant;
      variable.value = *entry.constant;
    } else if (entry.place_list) {
      read_list(variable, *entry.place_list);
    } else if (!read_place(variable, entry)) {
      return;
    }
    function_.source_variables.push_back(std::move(variable));
  }

  Function& function_;
  const dwarf::Info& info_;
  SourceTypes& types_;
  std::map<std::string_view, std::uint32_t> registers_;
};

}  // namespace

void add_source_variables(Module& module, const dwarf::Info& info) {
  const auto store = std::make_shared<TypeStore>();
  module.types.push_back(store);
  SourceTypes types(info, *store);
  // The definition of a member function, or of one that is also inlined, has no name of its own.
  std::map<std::string_view, Function*> by_first_label;
  std::map<std::string_view, Variable*> shared;
  const auto note = [&](Variable& variable) {
    if (variable.space == StateSpace::shared) shared[variable.name] = &variable;
  };
  for (auto& [name, variable] : module.variables) note(variable);
  for (auto& [name, function] : module.functions) {
    std::ranges::for_each(function.variables, note);
    for (const auto& [label, position] : function.labels) {
      if (label.find("func_begin") != std::string::npos) by_first_label[label] = &function;
    }
  }
  for (const auto& [offset, entry] : info.entries) {
    if (const auto variable = shared.find(entry.key()); entry.tag == DW_TAG_variable && variable != shared.end())
      variable->second->type = &types.at(entry.type);
    const auto function = by_first_label.find(info.label(entry.begin));
    if (entry.tag != DW_TAG_subprogram || function == by_first_label.end()) continue;
    FunctionReader(*function->second, info, types).read_scope(entry, 0, function->second->instructions.size() + 1);
  }
  repair_types(*store);
}

}  // namespace warpstep::ptx
