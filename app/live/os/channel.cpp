#include "live/os/channel.h"

#include <sys/socket.h>
#include <unistd.h>

namespace warpstep {
namespace {

bool send_all(int socket, std::span<const std::uint8_t> data) {
  while (!data.empty()) {
    const ssize_t sent = TEMP_FAILURE_RETRY(::send(socket, data.data(), data.size(), MSG_NOSIGNAL));
    if (sent <= 0) return false;
    data = data.subspan(sent);
  }
  return true;
}

bool receive_all(int socket, std::span<std::uint8_t> data, const std::function<bool()>& wait) {
  while (!data.empty()) {
    if (wait && !wait()) return false;
    const ssize_t got = TEMP_FAILURE_RETRY(::recv(socket, data.data(), data.size(), 0));
    if (got <= 0) return false;
    data = data.subspan(got);
  }
  return true;
}

}  // namespace

bool send_message(int socket, std::span<const std::uint8_t> message) {
  const std::uint64_t size = message.size();
  return send_all(socket, {reinterpret_cast<const std::uint8_t*>(&size), sizeof size}) && send_all(socket, message);
}

std::optional<Bytes> receive_message(int socket, std::uint64_t max_size, const std::function<bool()>& wait) {
  std::uint64_t size = 0;
  if (!receive_all(socket, {reinterpret_cast<std::uint8_t*>(&size), sizeof size}, wait) || size > max_size) {
    return std::nullopt;
  }
  Bytes message(size);
  if (!receive_all(socket, message, wait)) return std::nullopt;
  return message;
}

}  // namespace warpstep
