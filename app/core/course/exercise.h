// A lesson's exercise, as its lesson.toml describes it. See docs/lesson-format.md.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "core/model/address.h"

namespace warpstep::course {

enum class Element : std::uint8_t { byte, integer, unsigned_integer, single, twice };
/// The checker fills `in` and `both` with random whole numbers, and compares `out` and `both` with the solution's.
enum class Role : std::uint8_t { in, out, both };

/// The numbers of one run, by name. All cases have the same names.
using Case = std::map<std::string, std::int64_t>;

struct ExerciseBuffer {
  std::string name;
  Element element = Element::single;
  Role role = Role::in;
  Space space = Space::device;
  std::vector<std::string> shape;  ///< Outermost first. Each is a number, or the name of one in the case.
  int low = 0;
  int high = 0;

  std::size_t count(const Case& numbers) const;
};

/// The length of one of a buffer's sides.
std::int64_t side_of(const std::string& side, const Case& numbers);

/// A bound on something that is counted, summed over the cases, as a multiple of the solution's count.
struct Limit {
  std::string measure;
  bool is_upper = true;
  double times = 1;
};

struct Exercise {
  std::string task;
  std::filesystem::path starter;
  std::filesystem::path solution;
  std::vector<std::string> hints;  ///< From the slightest to the plainest.
  std::string explanation;         ///< Shown with the solution, and once the exercise is passed.
  std::string call;                ///< C++ statements, which see the buffers and the case's numbers.
  std::vector<ExerciseBuffer> buffers;
  std::vector<Case> cases;
  std::vector<Limit> limits;
  std::vector<std::string> forbidden;  ///< Kinds of finding that fail it even as a warning.
  double tolerance = 0;
  int starter_line = 0;  ///< In lesson.toml.
  int solution_line = 0;
};

}  // namespace warpstep::course
