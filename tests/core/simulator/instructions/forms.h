// The instruction forms that are recorded on a GPU and compared with the simulator.
#pragma once

#include <string>
#include <vector>

namespace warpstep::testing {

/// How far an approximate result may lie from the true one: the error that the PTX manual allows for an input.
using ErrorBound = double (*)(double input, double result);

struct Form {
  /// It reads a, b, c and e, and writes d, p and q. `tile` is the mask of the lane's group of eight.
  std::string instruction;
  std::string result;  ///< The kind of d, as in operands.h.
  std::vector<std::string> sources;
  std::string before;  ///< PTX to run around it. It may use x and y, of 32 bits, and `global`, `shared` and `generic`,
  std::string after;   ///< the addresses of the thread's own eight bytes.
  ErrorBound bound = nullptr;  ///< Null for an exact instruction.

  std::string name() const { return instruction + " -> " + result; }
};

/// All are valid for sm_90.
std::vector<Form> all_forms();

}  // namespace warpstep::testing
