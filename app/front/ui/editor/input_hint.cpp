#include "front/ui/editor/input_hint.h"

#include <algorithm>
#include <array>

#include "core/syntax/tokens.h"

namespace warpstep::ui {
namespace {

bool reads_input(const SourceFile& file) {
  constexpr auto readers = std::to_array<std::string_view>({"cin", "getchar", "scanf", "stdin"});
  Tokenizer tokenizer;
  return std::ranges::any_of(file.lines(), [&](std::string_view line) {
    return std::ranges::any_of(tokenizer.split(line),
                               [&](const Token& token) { return std::ranges::count(readers, token.text) != 0; });
  });
}

}  // namespace

bool InputHint::applies(const RunView& scene) {
  const std::shared_ptr<const Program>& program = scene.state().program;
  if (std::exchange(program_, program) != program) {
    std::error_code ignored;
    const bool has_input =
        !scene.player.request().input.empty() || std::filesystem::is_regular_file("/dev/stdin", ignored);
    applies_ = program && !has_input && !scene.state().is_recording &&
               std::ranges::any_of(program->sources.files, reads_input);
  }
  return applies_;
}

}  // namespace warpstep::ui
