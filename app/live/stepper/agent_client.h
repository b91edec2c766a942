// Asks the runtime's agent thread, in the stopped program, for what only that process can do.
#pragma once

#include "core/base/wire.h"
#include "live/protocol/protocol.h"
#include "live/stepper/tracee.h"

namespace warpstep::stepper {

class AgentClient {
 public:
  /// While it waits, it offers the halts of the program's other threads to `background`: the agent may depend on them.
  AgentClient(Tracee& tracee, std::function<bool(const Halt&)> background)
      : tracee_(tracee), background_(std::move(background)) {}

  /// A default Reply when the agent is gone, answers nonsense or takes too long. It is not asked again after that.
  template <class Reply>
  Reply ask(const protocol::Request& request) {
    return wire::decode<Reply>(exchange(request)).value_or(Reply());
  }

 private:
  Bytes exchange(const protocol::Request& request);

  Tracee& tracee_;
  std::function<bool(const Halt&)> background_;
  bool lost_ = false;
};

}  // namespace warpstep::stepper
