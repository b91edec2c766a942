#include "core/course/trial.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <magic_enum/magic_enum.hpp>
#include <ranges>
#include <set>

#include "core/base/files.h"
#include "core/syntax/code.h"
#include "core/syntax/tokens.h"

namespace warpstep::course {
namespace {

constexpr const char* declarations = R"(
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace warpstep {
enum Space { host, pinned, managed, device };
int start(int argc, char** argv, int numbers);
template <class Cell>
Cell* input(Space, int cells, int low, int high);
template <class Cell>
Cell* output(Space, int cells);
int finish();
}
)";

// After #line this is library code, which stepping passes over.
constexpr const char* definitions = R"(
// How the checker makes and saves the buffers.
#line 1 "checker"
namespace warpstep {
struct Held { Space space; void* at; size_t bytes; bool is_result; };
Held held[BUFFERS];
int held_count;
unsigned long long state;
const char* results;

int start(int argc, char** argv, int numbers) {
  if (argc < numbers + 2) return 0;
  state = strtoull(argv[1], 0, 10);
  results = argv[numbers + 2];
  return 1;
}

void* place(Space space, void* cells, size_t bytes) {
  const bool is_result[] = {RESULTS};
  void* at = cells;
  if (space == pinned) cudaMallocHost(&at, bytes);
  if (space == managed) cudaMallocManaged(&at, bytes);
  if (space == device) cudaMalloc(&at, bytes);
  if (space == device) cudaMemcpy(at, cells, bytes, cudaMemcpyHostToDevice);
  if (space == device) cudaDeviceSynchronize();
  if (space == pinned || space == managed) memcpy(at, cells, bytes);
  if (space != host) free(cells);
  held[held_count] = {space, at, bytes, is_result[held_count]};
  return held[held_count++].at;
}

template <class Cell>
Cell* input(Space space, int cells, int low, int high) {
  Cell* values = (Cell*)malloc(cells * sizeof(Cell));
  for (int at = 0; at < cells; at++) {
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    values[at] = (Cell)(low + (long long)(state >> 32) % (1LL + high - low));
  }
  return (Cell*)place(space, values, cells * sizeof(Cell));
}

template <class Cell>
Cell* output(Space space, int cells) {
  size_t bytes = cells * sizeof(Cell);
  return (Cell*)place(space, memset(malloc(bytes), UNWRITTEN, bytes), bytes);
}

int finish() {
  if (cudaDeviceSynchronize() != cudaSuccess) return 1;
  FILE* file = results ? fopen(results, "wb") : 0;
  for (Held* one = held; one < held + held_count; one++) {
    if (file && one->is_result) {
      void* copy = malloc(one->bytes);
      if (one->space != device) memcpy(copy, one->at, one->bytes);
      else if (cudaMemcpy(copy, one->at, one->bytes, cudaMemcpyDeviceToHost) != cudaSuccess) return 1;
      fwrite(copy, 1, one->bytes, file);
      free(copy);
    }
    if (one->space == host) free(one->at);
    else if (one->space == pinned) cudaFreeHost(one->at);
    else cudaFree(one->at);
  }
  return file && fclose(file) != 0;
}
}
)";

const char* spelling(Element element) {
  constexpr std::array names = {"unsigned char", "int", "unsigned", "float", "double"};
  return names[static_cast<std::size_t>(element)];
}

std::string_view spelling(Space space) { return space == Space::heap ? "host" : magic_enum::enum_name(space); }

std::string main_of(const Exercise& exercise) {
  const Case& names = exercise.cases[0];
  std::string text = fmt::format(
      "\nint main(int argc, char** argv) {{\n  if (!warpstep::start(argc, argv, {})) return 2;\n", names.size());
  int argument = 2;
  for (const auto& [name, value] : names) text += fmt::format("  const int {} = atoi(argv[{}]);\n", name, argument++);
  for (const ExerciseBuffer& buffer : exercise.buffers) {
    const bool is_random = buffer.role != Role::out;
    text +=
        fmt::format("  {0}* {1} = warpstep::{2}<{0}>(\n      warpstep::{3}, {4}{5});\n", spelling(buffer.element),
                    buffer.name, is_random ? "input" : "output", spelling(buffer.space), fmt::join(buffer.shape, " * "),
                    is_random ? fmt::format(", {}, {}", buffer.low, buffer.high) : "");
  }
  const SourceFile call{.text = exercise.call};
  for (const std::string_view line : call.lines()) text += fmt::format("  {}\n", line);
  if (const std::size_t last = text.find_last_not_of(" \n"); text[last] != ';' && text[last] != '}')
    text.insert(last + 1, ";");
  return text + "  cudaDeviceSynchronize();\n";
}

/// Undoes the learner's macros that would change the checker's code. Any other is left, for the call to use.
std::string undo_macros(std::string_view own_text, const std::string& checkers) {
  const syntax::Highlighter code(checkers);
  std::set<std::string_view> words;
  for (std::size_t i = 0; i < code.line_count(); ++i) {
    for (const Token& token : code.line(i)) words.insert(token.text);
  }
  std::string text = "#undef main\n";
  for (const std::string& name : syntax::macro_names({.files = {{.text = std::string(own_text)}}})) {
    if (words.erase(name) != 0) text += fmt::format("#undef {}\n", name);
  }
  return text;
}

std::string library_of(const Exercise& exercise) {
  const auto is_result = [](const ExerciseBuffer& buffer) { return buffer.role != Role::in; };
  std::string text = definitions;
  const auto put = [&](std::string_view name, const std::string& value) {
    text.replace(text.find(name), name.size(), value);
  };
  put("BUFFERS", std::to_string(exercise.buffers.size()));
  put("RESULTS", fmt::format("{}", fmt::join(exercise.buffers | std::views::transform(is_result), ", ")));
  put("UNWRITTEN", std::to_string(unwritten_byte));
  return text;
}

}  // namespace

BuildRequest Trial::build_in(const std::filesystem::path& folder) const {
  write_file(folder / "exercise.cu", text);
  // Under another name, a `main` with no `return` would get a warning.
  return {{folder / "exercise.cu"}, {"-Dmain=your_main", "-w"}};
}

Trial make_trial(const Exercise& exercise, std::string_view text, std::uint32_t seed) {
  Trial trial{std::string(text) + (text.ends_with('\n') ? "" : "\n")};
  trial.own_lines = static_cast<int>(std::ranges::count(trial.text, '\n'));
  const std::string ending = "  return warpstep::finish();\n}\n" + library_of(exercise);
  Exercise uncalled = exercise;
  uncalled.call.clear();
  trial.text += "\n// The rest is the checker's. This main runs in\n// place of yours.\n" +
                undo_macros(text, declarations + main_of(uncalled) + ending) + declarations + main_of(exercise);
  trial.waiting_line = static_cast<int>(std::ranges::count(trial.text, '\n'));
  trial.text += ending;
  for (const Case& numbers : exercise.cases) {
    std::vector<std::string>& arguments = trial.cases.emplace_back();
    arguments.push_back(std::to_string((std::uint64_t{seed} << 16U) + trial.cases.size()));
    for (const auto& [name, value] : numbers) arguments.push_back(std::to_string(value));
  }
  return trial;
}

}  // namespace warpstep::course
