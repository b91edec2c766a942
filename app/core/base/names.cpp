#include "core/base/names.h"

#include <cxxabi.h>

#include <cctype>
#include <cstdlib>
#include <memory>

namespace warpstep {
namespace {

/// LLVM's demangler, which the viewer for browsers has, writes `>>` for `> >` and `'lambda0'(int)` for
/// `{lambda(int)#2}`.
std::string as_gcc_spells(std::string name) {
  for (auto at = name.find(">>"); at != std::string::npos; at = name.find(">>", at + 1)) {
    if (!std::string_view(name).substr(0, at).ends_with("operator")) name.insert(at + 1, " ");
  }
  constexpr std::string_view lambda = "'lambda";
  for (auto at = name.find(lambda); at != std::string::npos; at = name.find(lambda, at + 1)) {
    const std::size_t digits = at + lambda.size();
    const std::size_t open = name.find("'(", digits);
    if (open == std::string::npos) break;
    std::size_t end = open + 2;
    for (int depth = 1; depth > 0 && end < name.size(); ++end)
      depth += name[end] == '(' ? 1 : name[end] == ')' ? -1 : 0;
    const auto number = open == digits ? 1 : std::strtoul(&name[digits], nullptr, 10) + 2;
    name.insert(end, '#' + std::to_string(number) + '}');
    name.replace(at, open + 1 - at, "{lambda");
  }
  return name;
}

}  // namespace

std::string readable_name(const std::string& symbol) {
  if (!symbol.starts_with("_Z")) return symbol;
  const std::unique_ptr<char, decltype(&std::free)> text(abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr),
                                                         &std::free);
  if (!text) return symbol;
  std::string name = as_gcc_spells(text.get());
  constexpr std::string_view anonymous = "(anonymous namespace)::";
  for (auto at = name.find(anonymous); at != std::string::npos; at = name.find(anonymous)) {
    name.erase(at, anonymous.size());
  }
  // Thrust and CUB keep their names in an inline namespace for each version, which no source spells.
  for (const std::string_view versioned : {"thrust::THRUST_", "cub::CUB_"}) {
    for (auto at = name.find(versioned); at != std::string::npos; at = name.find(versioned, at + 1)) {
      const std::size_t outer = name.find("::", at);
      name.erase(outer, name.find("::", outer + 2) - outer);
    }
  }
  const auto is_name_letter = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  std::size_t begin = 0;
  int depth = 0;
  for (std::size_t i = 0; i < name.size(); ++i) {
    const bool is_operator =
        name.compare(i, 8, "operator") == 0 && (i == 0 || !is_name_letter(name[i - 1])) && !is_name_letter(name[i + 8]);
    if (is_operator && depth == 0) return name.substr(begin, name.find('(', i + 9) - begin);
    if (name[i] == '<') ++depth;
    if (name[i] == '>') --depth;
    if (depth == 0 && name[i] == ' ') begin = i + 1;
    if (depth == 0 && name[i] == '(') return name.substr(begin, i - begin);
  }
  return name;
}

std::uint64_t stable_digest(std::string_view text) {
  std::uint64_t hash = 0xCBF29CE484222325;
  for (const unsigned char byte : text) hash = (hash ^ byte) * 0x100000001B3;
  return hash;
}

}  // namespace warpstep
