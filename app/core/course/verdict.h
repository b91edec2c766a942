// Judges an attempt at an exercise against the solution's run on the same inputs.
#pragma once

#include "core/course/trial.h"

namespace warpstep::course {

enum class CellState : std::uint8_t { right, wrong, unwritten };

struct CellVerdict {
  double got = 0;
  double expected = 0;
  CellState state = CellState::right;
};

/// A buffer that has at least one cell wrong.
struct WrongBuffer {
  std::string name;
  std::size_t columns = 0;  ///< 0 for one that has no rows.
  std::vector<CellVerdict> cells;

  std::size_t wrong_count() const;
  /// "`out[7]` (row 1, column 2) is 0, and should be 14"
  std::string describe(std::size_t index) const;
  /// "3 of 257 cells of `out` are wrong", and the first of them.
  std::string summary() const;
};

struct CaseVerdict {
  std::string label;  ///< "height = 3, width = 70"
  std::vector<Remark> faults;
  std::vector<WrongBuffer> wrong;
  bool has_results = false;
  std::string remark;  ///< A sentence that may explain the wrong cells.

  bool passed() const { return faults.empty() && wrong.empty(); }
  /// The first thing that is wrong. Empty when it passed.
  std::string reason() const;
};

struct LimitVerdict {
  std::string text;  ///< The count beside its bound.
  bool is_met = false;
};

struct Verdict {
  std::vector<Remark> compile_errors;
  std::vector<CaseVerdict> cases;
  std::vector<LimitVerdict> limits;  ///< Judged only when all cases pass.

  bool passed() const;
  std::size_t cases_passed() const { return std::ranges::count_if(cases, &CaseVerdict::passed); }
  /// One line: the first thing that is wrong. Empty when it passed.
  std::string reason() const;
};

/// A case to be stepped through.
struct ChosenCase {
  Trial trial;
  std::size_t index = 0;
  std::string failure;  ///< Empty if it passed.
};

/// `attempt` need not be well formed. `solution` must pass when it is judged against itself.
Verdict judge(const Exercise& exercise, const Attempt& attempt, const Attempt& solution);

}  // namespace warpstep::course
