// Runs Warpstep again under bubblewrap, to answer one request that involves somebody else's code.
#pragma once

#include <optional>

#include "core/model/contents.h"
#include "live/os/installation.h"

namespace warpstep::toolchain {

/// Each is for all of the processes together.
struct SandboxLimits {
  double seconds = 0;
  std::uint64_t memory = 0;
  std::uint64_t reply_size = 0;
};

struct SandboxOutcome {
  std::optional<Bytes> reply;
  std::string ending;  ///< Why there is none, as a clause. It may quote what was printed inside.
};

class Sandbox {
 public:
  /// Takes WARPSTEP_BWRAP if it is set; otherwise the first that works of the build's bubblewrap and PATH's. Inside are
  /// the system's tools, the compilers and Warpstep's own code, less `secrets` should they lie among those.
  /// Throws UserError with the cause and the remedy.
  static Sandbox find(const Installation& installation, const std::vector<std::filesystem::path>& secrets = {});
  /// It has the limits, and isolates nothing.
  static Sandbox none() { return {}; }

  std::filesystem::path bubblewrap() const { return words_.empty() ? "" : words_[0]; }

  /// Runs `warpstep subcommand`, which must call `serve_confined`. When this returns or this process dies, all that it
  /// started ends. Threads may call it at once.
  SandboxOutcome ask(const std::string& subcommand, Bytes request, const SandboxLimits& limits) const;

 private:
  std::vector<std::string> words_;  ///< What goes before the command.
};

}  // namespace warpstep::toolchain
