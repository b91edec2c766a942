#include "live/stepper/agent_client.h"

#include <poll.h>

#include "live/os/channel.h"

namespace warpstep::stepper {

Bytes AgentClient::exchange(const protocol::Request& request) {
  using Clock = std::chrono::steady_clock;
  constexpr std::uint64_t max_reply_size = 128U << 20U;
  constexpr std::chrono::seconds patience(10);
  constexpr std::chrono::milliseconds patience_once_interrupted(300);
  const Clock::time_point start = Clock::now();
  const auto wait = [&] {
    pollfd socket{tracee_.agent_socket(), POLLIN, 0};
    while (poll(&socket, 1, 1) <= 0) {
      tracee_.service(background_);
      if (Clock::now() - start > (tracee_.interrupted() ? patience_once_interrupted : patience)) return false;
    }
    return true;
  };
  if (lost_ || !send_message(tracee_.agent_socket(), wire::encode(request))) return {};
  std::optional<Bytes> reply = receive_message(tracee_.agent_socket(), max_reply_size, wait);
  lost_ = !reply;
  return std::move(reply).value_or(Bytes());
}

}  // namespace warpstep::stepper
