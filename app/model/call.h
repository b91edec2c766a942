// CUDA calls, launches, and what a kernel did. The runtime fills the fields that `serialize` lists; the recorder adds
// those that need debug information.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/address.h"
#include "model/contents.h"
#include "model/device.h"
#include "model/source.h"

namespace warpstep {

/// Identifies a variable or an allocation for a whole run. Addresses are reused; these are not.
using RegionId = std::uint64_t;

/// A cudaError_t.
using Status = int;
constexpr Status status_invalid_value = 1;
constexpr Status status_not_ready = 600;
/// "Not ready" answers a question, and is no failure.
constexpr bool is_failure(Status status) { return status != 0 && status != status_not_ready; }

enum class CallKind : std::uint8_t { other, allocate, release, copy, fill, launch, wait, read_error };

struct Call {
  std::string name;
  CallKind kind = CallKind::other;
  Status status = 0;
  Address target = 0;  ///< The block allocated or released, or the destination.
  Address source = 0;  ///< A copy's source; for an allocation, where the new pointer was stored.
  std::uint64_t bytes = 0;
  int direction = -1;  ///< A copy's cudaMemcpyKind.

  SourceLocation location;
  bool result_used = false;  ///< Whether the program's code reads the returned status.

  void serialize(auto& io) { io(name, kind, status, target, source, bytes, direction); }
};

enum class AccessKind : std::uint8_t { read, write };

/// A place in device code, as PTX names it.
struct DeviceLine {
  std::string file;
  int line = 0;

  void serialize(auto& io) { io(file, line); }
};

enum class StrayKind : std::uint8_t { global, shared, local, misaligned };

/// Accesses by one instruction that fell outside all valid memory. The details are those of the first.
struct StrayAccess {
  StrayKind kind = StrayKind::global;
  AccessKind access = AccessKind::read;
  Address address = 0;  ///< An offset, for shared and local memory.
  std::uint32_t size = 0;
  Dim3 block;
  Dim3 thread;
  std::uint64_t count = 0;
  bool fatal = false;             ///< Whether hardware stops the kernel for it.
  std::vector<DeviceLine> trace;  ///< Innermost first.

  SourceLocation location;

  void serialize(auto& io) { io(kind, access, address, size, block, thread, count, fatal, trace); }
};

struct KernelRun {
  Status fault = 0;
  std::vector<StrayAccess> strays;
  std::vector<DeviceLine> fault_trace;
  std::vector<RegionId> written;
  std::string unchecked;  ///< Why the simulator did not follow this run on the GPU; empty when it did.

  SourceLocation fault_location;

  void serialize(auto& io) { io(fault, strays, fault_trace, written, unchecked); }
};

struct Argument {
  std::string name;
  Bytes bytes;

  void serialize(auto& io) { io(name, bytes); }
};

struct Launch {
  std::uint32_t number = 0;  ///< From 1, in the order of the calls.
  std::string kernel;
  Address host_function = 0;
  LaunchShape shape;
  Status status = 0;
  std::vector<Argument> arguments;
  DeviceLine first_line;
  int last_line = 0;
  std::optional<KernelRun> run;  ///< Empty when the kernel never started.

  SourceLocation location;
  SourceLocation definition;

  void serialize(auto& io) { io(number, kernel, host_function, shape, status, arguments, first_line, last_line, run); }
};

/// The two errors that CUDA remembers.
struct ErrorState {
  Status pending = 0;  ///< What cudaGetLastError would return, and clear.
  Status sticky = 0;   ///< A kernel's fault, once a call has reported it. Nothing clears it.

  SourceLocation pending_since;
  bool pending_seen = false;  ///< Whether the program has looked at the pending error.
  SourceLocation sticky_since;

  void serialize(auto& io) { io(pending, sticky); }
};

}  // namespace warpstep
