#include "core/syntax/parse.h"

#include <algorithm>

extern "C" const TSLanguage* tree_sitter_cuda();

namespace warpstep::syntax {

Tree parse(std::string text, Deadline deadline) {
  // The parser reports once in a hundred operations, and each takes memory.
  struct Budget {
    Deadline deadline;
    int reports = 30'000;
  } budget{deadline};
  // What is not ASCII belongs in a comment, a string or a name, whatever its encoding.
  std::ranges::replace_if(text, [](unsigned char byte) { return byte == 0 || byte > 127; }, '_');
  const auto read = [](void* payload, std::uint32_t at, TSPoint, std::uint32_t* size) {
    const std::string_view all = *static_cast<const std::string*>(payload);
    *size = all.size() - std::min<std::size_t>(at, all.size());
    return all.data() + (all.size() - *size);
  };
  const auto gives_up = [](TSParseState* state) {
    auto& left = *static_cast<Budget*>(state->payload);
    return --left.reports < 0 || std::chrono::steady_clock::now() > left.deadline;
  };
  const std::unique_ptr<TSParser, decltype(&ts_parser_delete)> parser(ts_parser_new(), ts_parser_delete);
  ts_parser_set_language(parser.get(), tree_sitter_cuda());
  return {ts_parser_parse_with_options(parser.get(), nullptr, {&text, read, TSInputEncodingUTF8}, {&budget, gives_up}),
          ts_tree_delete};
}

bool is_keyword(std::string_view word) {
  return ts_language_symbol_for_name(tree_sitter_cuda(), word.data(), word.size(), false) != 0;
}

}  // namespace warpstep::syntax
