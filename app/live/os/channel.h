// Length-prefixed messages over a stream socket.
#pragma once

#include <functional>
#include <optional>
#include <span>

#include "core/base/bytes.h"

namespace warpstep {

bool send_message(int socket, std::span<const std::uint8_t> message);

/// Empty when the peer is gone, the message is larger than `max_size`, or `wait` returns false. `wait`, when given, is
/// called before each read and returns once the socket is readable.
std::optional<Bytes> receive_message(int socket, std::uint64_t max_size, const std::function<bool()>& wait = {});

}  // namespace warpstep
