// warpstep check
#include <fmt/format.h>

#include <random>

#include "front/cli/commands.h"
#include "live/local/attempt.h"
#include "live/toolchain/source_files.h"

namespace warpstep::cli {
namespace {

constexpr std::size_t max_listed_cells = 5;

void print(const course::Remark& remark, const std::string& file) {
  fmt::print("      {}{}\n", remark.line > 0 ? fmt::format("{}:{}: ", file, remark.line) : "", remark.message);
  if (!remark.fix.empty()) fmt::print("      fix: {}\n", remark.fix);
}

void print(const course::WrongBuffer& buffer) {
  fmt::print("      wrong cells in `{}`: {} of {}\n", buffer.name, buffer.wrong_count(), buffer.cells.size());
  for (std::size_t i = 0, listed = 0; i < buffer.cells.size() && listed < max_listed_cells; ++i) {
    if (buffer.cells[i].state == course::CellState::right) continue;
    fmt::print("        {}\n", buffer.describe(i));
    ++listed;
  }
}

}  // namespace

int check_command(const CheckOptions& options, const toolchain::Installation& installation) {
  const course::Lesson lesson = find_lesson_with_exercise(options.lesson, installation);
  const course::Verdict verdict = local::check_exercise(
      *lesson.exercise, toolchain::read_sources({options.file})[0].text, std::random_device()(), {installation});
  if (!verdict.compile_errors.empty()) fmt::print("FAIL  it does not compile\n");
  for (const course::Remark& error : verdict.compile_errors) print(error, options.file);
  for (const course::CaseVerdict& one : verdict.cases) {
    fmt::print("{}  {}\n", one.passed() ? "ok  " : "FAIL", one.label);
    for (const course::Remark& fault : one.faults) print(fault, options.file);
    for (const course::WrongBuffer& buffer : one.wrong) print(buffer);
    if (!one.remark.empty()) fmt::print("      {}\n", one.remark);
  }
  for (const course::LimitVerdict& limit : verdict.limits)
    fmt::print("{}  {}\n", limit.is_met ? "ok  " : "FAIL", limit.text);
  fmt::print("{}\n", verdict.passed() ? "Passed." : "Not yet.");
  return verdict.passed() ? success : verdict.compile_errors.empty() ? failure : bad_usage;
}

}  // namespace warpstep::cli
