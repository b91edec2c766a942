#include "ptx/parser.h"

#include <algorithm>
#include <charconv>

#include "model/names.h"
#include "ptx/debug_info.h"
#include "ptx/declarations.h"
#include "ptx/function_parser.h"

namespace warpstep::ptx {
namespace {

/// 11.5.2: rows of `.b8 1,2` or `.b64 label`. A label is added to `labels`, and reads as its index there.
std::vector<std::uint8_t> parse_section(Lexer& lexer, std::vector<std::string_view>& labels) {
  std::vector<std::uint8_t> bytes;
  lexer.expect("{");
  while (!lexer.accept("}")) {
    const auto type = scalar_type(lexer.take().substr(1));
    if (!type) continue;
    do {
      std::uint64_t value = 0;
      if (lexer.at_number() || lexer.peek() == "-") {
        value = lexer.take_integer();
      } else {
        value = labels.size();
        labels.push_back(lexer.take());
      }
      if (lexer.accept("+") || lexer.accept("-")) lexer.take();
      for (std::uint32_t i = 0; i < type->size; ++i, value >>= 8U) bytes.push_back(value & 0xFFU);
    } while (lexer.accept(","));
  }
  return bytes;
}

void parse_file(Lexer& lexer, Module& module) {
  const auto number = static_cast<int>(lexer.take_integer());
  const std::string_view quoted = lexer.peek();
  if (quoted.size() < 2 || quoted[0] != '"') lexer.fail("expected a file name");
  module.files[number] = quoted.substr(1, quoted.size() - 2);
  lexer.skip_line();
}

/// Under -G, a function that had to be inlined has only its own lines, and not that of its call.
void mark_inlined(Function& function, const InlinedCall& call, const std::vector<std::string_view>& labels) {
  const auto position = [&](std::uint64_t label) {
    const auto found = label < labels.size() ? function.labels.find(labels[label]) : function.labels.end();
    return found == function.labels.end() ? 0 : found->second;
  };
  for (std::uint32_t i = position(call.begin), end = position(call.end); i < end; ++i) {
    function.instructions[i].inlined_at = {call.file, call.line};
  }
}

void add_source_names(Module& module, DebugInfo info, const std::vector<std::string_view>& labels) {
  const auto describe = [&](Variable& variable) {
    if (variable.space != StateSpace::shared) return;
    const auto found = info.variables.find(variable.name);
    variable.source = found != info.variables.end()
                          ? found->second
                          : DeviceVariable{.name = readable_name(variable.name), .extents = {variable.size}};
  };
  for (auto& [name, variable] : module.variables) describe(variable);
  for (auto& [name, function] : module.functions) {
    function.parameter_names = std::move(info.parameter_names[name]);
    function.local_arrays = std::move(info.local_arrays[name]);
    std::ranges::for_each(function.variables, describe);
    for (const InlinedCall& call : info.inlined_calls[name]) mark_inlined(function, call, labels);
  }
}

}  // namespace

Module parse(std::string_view text) {
  Module module;
  std::map<std::string_view, std::vector<std::uint8_t>> sections;
  std::vector<std::string_view> labels;
  Lexer lexer(text);
  int target = 0;
  while (!lexer.at_end()) {
    const bool is_extern = lexer.accept(".extern");
    const std::string_view word = lexer.take();
    if (word == ".target" && lexer.peek().starts_with("sm_"))
      std::from_chars(lexer.peek().begin() + 3, lexer.peek().end(), target);
    if (word == ".version" || word == ".target" || word == ".address_size") {
      lexer.skip_line();
    } else if (word == ".file") {
      parse_file(lexer, module);
    } else if (word == ".section") {
      const std::string_view name = lexer.take();
      sections[name] = parse_section(lexer, labels);
    } else if (word == ".entry" || word == ".func") {
      Function function = parse_function(lexer);
      function.is_kernel = word == ".entry";
      function.target = target;
      Function& known = module.functions[function.name];
      if (!known.has_body) known = std::move(function);
    } else if (const auto space = state_space(word.substr(1))) {
      Variable variable = parse_variable(lexer, *space);
      lexer.expect(";");
      variable.is_extern = is_extern;
      Variable& known = module.variables[variable.name];
      known = std::move(variable);
    } else if (word == ".pragma" || word == ".alias") {
      lexer.skip_past(";");
    } else if (word != ".visible" && word != ".weak" && word != ".common") {
      lexer.fail("unexpected '" + std::string(word) + "'");
    }
  }
  add_source_names(module, read_debug_info(sections[".debug_abbrev"], sections[".debug_info"]), labels);
  return module;
}

}  // namespace warpstep::ptx
