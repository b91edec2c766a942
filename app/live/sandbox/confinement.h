// The inner half of a Sandbox: the process that takes the request, and starts the code that is not trusted.
#pragma once

#include <functional>

#include "core/model/contents.h"

namespace warpstep::toolchain {

constexpr std::size_t confined_threads = 128;
constexpr std::uint64_t confined_file_space = std::uint64_t{256} << 20U;

struct ConfinedRequest {
  std::uint64_t memory = 0;
  Bytes body;

  void serialize(auto& io) { io(memory, body); }
};

/// Answers the request on standard input, and ends the process when whoever asked has gone. What `answer` forks cannot
/// reach this process's memory or descriptors, and may make fewer system calls. Throws UserError if nobody asks.
[[noreturn]] void serve_confined(const std::function<Bytes(const Bytes&)>& answer);

}  // namespace warpstep::toolchain
