// An exercise's program made ready for checking, and what running it gave. Neither holds an expected result, so both
// may pass into and out of a sandbox.
#pragma once

#include <string_view>

#include "core/course/exercise.h"
#include "core/model/program.h"

namespace warpstep::course {

struct Trial {
  /// The file that is checked, line for line, and then a `main` that makes the buffers and saves the results.
  std::string text;
  int own_lines = 0;
  int waiting_line = 0;  ///< After this, the results are there and nothing is freed yet.
  /// For each case, the program's arguments. One more may follow: a file for the results.
  std::vector<std::vector<std::string>> cases;

  /// Writes the text into `folder`.
  BuildRequest build_in(const std::filesystem::path& folder) const;
  void serialize(auto& io) { io(text, own_lines, waiting_line, cases); }
};

/// The inputs follow from `seed`.
Trial make_trial(const Exercise& exercise, std::string_view text, std::uint32_t seed);

/// In every second case the simulator runs threads from last to first, to catch an answer that relies on their order.
constexpr bool runs_backwards(std::size_t case_index) { return case_index % 2 == 1; }

/// What the checker puts in each byte of an output before the call.
constexpr std::uint8_t unwritten_byte = 0xCD;

/// A finding, or a compiler's error.
struct Remark {
  Severity severity = Severity::error;
  std::string kind;  ///< Empty for a compiler's.
  int line = 0;      ///< 0 when it is not one of the learner's.
  std::string message;
  std::string fix;

  void serialize(auto& io) { io(severity, kind, line, message, fix); }
};

struct CaseRun {
  std::vector<Remark> findings;
  std::string ending;            ///< As a clause, unless the program returned 0: "it was stopped: ...".
  Bytes results;                 ///< The buffers that are compared, one after another.
  std::vector<double> counts;    ///< One for each of `measures()`.
  std::uint64_t bytes_read = 0;  ///< Of global memory, by kernels.
  std::uint64_t bytes_written = 0;

  void serialize(auto& io) { io(findings, ending, results, counts, bytes_read, bytes_written); }
};

struct Attempt {
  std::vector<Remark> compile_errors;
  std::vector<CaseRun> runs;  ///< In the order of the cases. They end early once two had to be stopped.

  void serialize(auto& io) { io(compile_errors, runs); }
};

}  // namespace warpstep::course
