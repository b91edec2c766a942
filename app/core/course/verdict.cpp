#include "core/course/verdict.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/course/measures.h"
#include "core/model/value.h"

namespace warpstep::course {
namespace {

std::size_t size_of(Element element) { return element == Element::byte ? 1 : element == Element::twice ? 8 : 4; }

template <class T>
double load(const std::uint8_t* bytes) {
  T value{};
  std::memcpy(&value, bytes, sizeof value);
  return static_cast<double>(value);
}

double number_at(Element element, const std::uint8_t* bytes) {
  constexpr std::array loads = {load<std::uint8_t>, load<std::int32_t>, load<std::uint32_t>, load<float>, load<double>};
  return loads[static_cast<std::size_t>(element)](bytes);
}

CellVerdict judge_cell(const ExerciseBuffer& buffer, double tolerance, const std::uint8_t* got,
                       const std::uint8_t* expected) {
  CellVerdict cell{number_at(buffer.element, got), number_at(buffer.element, expected)};
  const double slack = buffer.element >= Element::single ? tolerance * std::max(1.0, std::abs(cell.expected)) : 0;
  const std::size_t size = size_of(buffer.element);
  if (std::memcmp(got, expected, size) == 0 ||
      (std::isfinite(cell.expected) && std::abs(cell.got - cell.expected) <= slack))
    return cell;
  const bool is_unwritten =
      buffer.role == Role::out && std::cmp_equal(std::count(got, got + size, unwritten_byte), size);
  cell.state = is_unwritten ? CellState::unwritten : CellState::wrong;
  return cell;
}

std::size_t bytes_of(const Exercise& exercise, const Case& numbers, Role left_out) {
  std::size_t bytes = 0;
  for (const ExerciseBuffer& buffer : exercise.buffers) {
    if (buffer.role != left_out) bytes += buffer.count(numbers) * size_of(buffer.element);
  }
  return bytes;
}

std::vector<WrongBuffer> compare(const Exercise& exercise, const Case& numbers, const Bytes& got,
                                 const Bytes& expected) {
  std::vector<WrongBuffer> wrong;
  std::size_t at = 0;
  for (const ExerciseBuffer& buffer : exercise.buffers) {
    if (buffer.role == Role::in) continue;
    WrongBuffer judged{buffer.name,
                       buffer.shape.size() == 2 ? static_cast<std::size_t>(side_of(buffer.shape[1], numbers)) : 0};
    for (std::size_t left = buffer.count(numbers); left > 0; --left, at += size_of(buffer.element))
      judged.cells.push_back(judge_cell(buffer, exercise.tolerance, &got[at], &expected[at]));
    if (judged.wrong_count() != 0) wrong.push_back(std::move(judged));
  }
  return wrong;
}

std::string label_of(const Case& numbers, std::size_t index) {
  std::string label;
  for (const auto& [name, value] : numbers) label += fmt::format("{}{} = {}", label.empty() ? "" : ", ", name, value);
  return label.empty() ? fmt::format("case {}", index + 1) : label;
}

CaseVerdict judge_case(const Exercise& exercise, std::size_t index, const Attempt& attempt, const Attempt& solution) {
  const Case& numbers = exercise.cases[index];
  CaseVerdict verdict{label_of(numbers, index)};
  const auto add_fault = [&](const std::string& message) { verdict.faults.push_back({.message = message}); };
  if (index >= attempt.runs.size() || index >= solution.runs.size()) {
    add_fault("it was not run, because earlier cases had to be stopped");
    return verdict;
  }
  const CaseRun& run = attempt.runs[index];
  std::ranges::copy_if(run.findings, std::back_inserter(verdict.faults), [&](const Remark& finding) {
    return finding.severity == Severity::error || std::ranges::count(exercise.forbidden, finding.kind) != 0;
  });
  const std::size_t size = bytes_of(exercise, numbers, Role::in);
  verdict.has_results = run.results.size() == size && solution.runs[index].results.size() == size;
  if (verdict.has_results) verdict.wrong = compare(exercise, numbers, run.results, solution.runs[index].results);
  if (verdict.faults.empty() && !run.ending.empty()) add_fault(run.ending);
  if (verdict.faults.empty() && !verdict.has_results)
    add_fault("the program ended before the checker could read the results");
  return verdict;
}

void suspect_order(std::vector<CaseVerdict>& cases) {
  for (std::size_t i = 0; i < cases.size(); ++i) {
    if (!runs_backwards(i) && !cases[i].passed()) return;
  }
  for (CaseVerdict& one : cases) {
    if (!one.wrong.empty() && one.faults.empty())
      one.remark =
          "In this case the threads ran from last to first, as CUDA allows. Does your answer rely on their order?";
  }
}

double total(const Measure& measure, const Attempt& attempt) {
  const std::size_t index = &measure - measures().data();
  double sum = 0;
  for (const CaseRun& run : attempt.runs) sum += index < run.counts.size() ? run.counts[index] : NAN;
  return measure.is_percent ? sum / static_cast<double>(attempt.runs.size()) : sum;
}

LimitVerdict judge_limit(const Limit& limit, const Attempt& attempt, const Attempt& solution) {
  const Measure& measure = *find_measure(limit.measure);
  const double count = std::round(total(measure, attempt));
  const double exact = limit.times * std::round(total(measure, solution));
  const double bound = limit.is_upper ? std::floor(exact) : std::ceil(exact);
  return {fmt::format("{}, over all cases: {}. The aim is at {} {}.", measure.noun, measure.format(count),
                      limit.is_upper ? "most" : "least", measure.format(bound)),
          limit.is_upper ? count <= bound : count >= bound};
}

/// The bytes that kernels used, counting no more than the exercise's buffers hold.
double kernel_work(const Exercise& exercise, const Attempt& attempt) {
  std::uint64_t bytes = 0;
  for (std::size_t i = 0; i < exercise.cases.size(); ++i) {
    const CaseRun& run = attempt.runs[i];
    if (run.bytes_written == 0) continue;
    bytes += std::min<std::uint64_t>(run.bytes_read, bytes_of(exercise, exercise.cases[i], Role::out)) +
             std::min<std::uint64_t>(run.bytes_written, bytes_of(exercise, exercise.cases[i], Role::in));
  }
  return static_cast<double>(bytes);
}

std::string with_line(const Remark& remark) {
  return (remark.line > 0 ? fmt::format("line {}: ", remark.line) : "") + remark.message;
}

}  // namespace

std::size_t WrongBuffer::wrong_count() const {
  return cells.size() - std::ranges::count(cells, CellState::right, &CellVerdict::state);
}

std::string WrongBuffer::describe(std::size_t index) const {
  const CellVerdict& cell = cells[index];
  const std::string place =
      fmt::format("`{}[{}]`{}", name, index,
                  columns == 0 ? "" : fmt::format(" (row {}, column {})", index / columns, index % columns));
  const auto number = [](double value) {
    return fmt::format("{:.{}g}", value, value == std::trunc(value) && std::abs(value) < 1e10 ? 10 : 7);
  };
  if (cell.state == CellState::right) return fmt::format("{} is {}, which is right", place, number(cell.got));
  return fmt::format("{} {}, and should be {}", place,
                     cell.state == CellState::unwritten ? "was never written" : "is " + number(cell.got),
                     number(cell.expected));
}

std::string WrongBuffer::summary() const {
  const auto first =
      std::ranges::find_if(cells, [](const CellVerdict& cell) { return cell.state != CellState::right; });
  std::string example = describe(first - cells.begin());
  if (wrong_count() == 1) return example;
  return fmt::format("{} of {} cells are wrong; {}", format_count(wrong_count()), format_count(cells.size()), example);
}

std::string CaseVerdict::reason() const {
  return !faults.empty() ? with_line(faults[0]) : !wrong.empty() ? wrong[0].summary() : "";
}

bool Verdict::passed() const {
  return compile_errors.empty() && !cases.empty() && cases_passed() == cases.size() &&
         std::ranges::all_of(limits, &LimitVerdict::is_met);
}

std::string Verdict::reason() const {
  if (!compile_errors.empty()) return "it does not compile: " + with_line(compile_errors[0]);
  for (const CaseVerdict& one : cases) {
    if (!one.passed()) return fmt::format("with {}: {}", one.label, one.reason());
  }
  const auto missed = std::ranges::find(limits, false, &LimitVerdict::is_met);
  return missed == limits.end() ? "" : missed->text;
}

Verdict judge(const Exercise& exercise, const Attempt& attempt, const Attempt& solution) {
  Verdict verdict{attempt.compile_errors};
  if (!verdict.compile_errors.empty()) return verdict;
  for (std::size_t i = 0; i < exercise.cases.size(); ++i)
    verdict.cases.push_back(judge_case(exercise, i, attempt, solution));
  suspect_order(verdict.cases);
  if (!verdict.passed()) return verdict;
  if (2 * kernel_work(exercise, attempt) < kernel_work(exercise, solution))
    verdict.limits.push_back(
        {"The numbers are right, but kernels did not work them out. Do the work on the GPU.", false});
  for (const Limit& limit : exercise.limits) verdict.limits.push_back(judge_limit(limit, attempt, solution));
  return verdict;
}

}  // namespace warpstep::course
