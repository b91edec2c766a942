#include "live/stepper/watchpoints.h"

#include <sys/ptrace.h>
#include <sys/user.h>

#include <cstddef>

namespace warpstep::stepper {
namespace {

constexpr std::size_t status_register = 6;
constexpr std::size_t control_register = 7;
constexpr std::uint64_t on_write = 1;
constexpr std::uint64_t on_any_access = 3;

std::size_t offset_of(std::size_t number) { return offsetof(user, u_debugreg) + number * sizeof(std::uint64_t); }

}  // namespace

void Watchpoints::watch(Bytes addresses) {
  addresses_ = addresses;
  std::uint64_t control = 0;
  for (std::size_t number = 0; number < 2 * addresses.size(); ++number) {
    if (addresses[number / 2] == 0) continue;
    Tracee::set_register(thread_, offset_of(number), addresses[number / 2]);
    control |= std::uint64_t{1} << (2 * number) | (number % 2 == 0 ? on_any_access : on_write) << (16 + 4 * number);
  }
  Tracee::set_register(thread_, offset_of(status_register), 0);
  Tracee::set_register(thread_, offset_of(control_register), control);
}

std::optional<std::size_t> Watchpoints::take_read() {
  if (addresses_ == Bytes()) return std::nullopt;
  const auto status = static_cast<std::uint64_t>(ptrace(PTRACE_PEEKUSER, thread_, offset_of(status_register), nullptr));
  std::optional<std::size_t> read;
  Bytes left = addresses_;
  for (std::size_t i = left.size(); i-- > 0;) {
    const std::uint64_t hits = (status >> (2 * i)) & 3U;
    if (hits == 1 && left[i] != 0) read = i;
    if (hits != 0) left[i] = 0;
  }
  if (left != addresses_) watch(left);
  return read;
}

}  // namespace warpstep::stepper
