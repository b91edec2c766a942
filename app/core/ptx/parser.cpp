#include "core/ptx/parser.h"

#include <algorithm>
#include <charconv>

#include "core/ptx/parts.h"

namespace warpstep::ptx {
namespace {

/// 11.5.2: rows of `.b8 1,2` or `.b64 label`. A label is added to `labels`, and reads as its index there.
/// A section's name stands for its start, and reads as 0.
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
      } else if (lexer.peek().starts_with(".debug")) {
        lexer.take();
        if (lexer.accept("+")) value = lexer.take_integer();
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
  module.files[number] = unescaped(quoted.substr(1, quoted.size() - 2));
  lexer.skip_line();
}

}  // namespace

std::string unescaped(std::string_view text) {
  std::string plain;
  const char* end = text.data() + text.size();
  for (const char* at = text.data(); at != end;) {
    if (*at != '\\' || at + 1 == end) {
      plain += *at++;
      continue;
    }
    unsigned code = static_cast<unsigned char>(*++at);
    at = std::max(at + 1, std::from_chars(at, at + std::min<std::ptrdiff_t>(3, end - at), code, 8).ptr);
    plain += static_cast<char>(code);
  }
  return plain;
}

Module parse(std::string_view text, Detail detail) {
  Module module;
  std::map<std::string_view, std::vector<std::uint8_t>> sections;
  std::vector<std::string_view> labels(1);  // Zeros end a list, so no label is number 0.
  Lexer lexer(text);
  int target = 0;
  while (!lexer.at_end()) {
    const bool is_extern = lexer.accept(".extern");
    const std::string_view word = lexer.take();
    if (word == ".target" && lexer.peek().starts_with("sm_"))
      std::from_chars(lexer.peek().data() + 3, lexer.peek().data() + lexer.peek().size(), target);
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
      module.variables[variable.name] = std::move(variable);
    } else if (word == ".pragma" || word == ".alias") {
      lexer.skip_past(";");
    } else if (word != ".visible" && word != ".weak" && word != ".common") {
      lexer.fail("unexpected '" + std::string(word) + "'");
    }
  }
  const dwarf::Info info{dwarf::read_entries(sections[".debug_abbrev"], sections[".debug_info"]),
                         sections[".debug_loc"], std::move(labels)};
  add_source_names(module, info);
  add_source_variables(module, info, detail);
  return module;
}

}  // namespace warpstep::ptx
