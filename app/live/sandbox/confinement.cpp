#include "live/sandbox/confinement.h"

#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <thread>

#include "core/base/files.h"
#include "core/base/wire.h"
#include "live/os/channel.h"
#include "live/os/descriptor.h"
#include "live/os/subprocess.h"

namespace warpstep::toolchain {
namespace {

constexpr std::uint64_t max_request = std::uint64_t{64} << 20U;

// Older headers lack these.
constexpr int sys_io_uring_setup = 425;
constexpr int sys_memfd_secret = 447;

constexpr std::array refused_calls = {
    // No namespace separates virtual machines' sockets, or the user's keyring.
    SYS_socket, SYS_add_key, SYS_keyctl, SYS_request_key,
    // These hold memory that is counted to no process.
    SYS_socketpair, SYS_memfd_create, sys_memfd_secret, SYS_shmget, SYS_msgget, SYS_semget, SYS_mq_open,
    // These open much of the kernel, and no CUDA program needs them.
    sys_io_uring_setup, SYS_bpf, SYS_perf_event_open, SYS_userfaultfd, SYS_syslog};

constexpr auto make_filter() {
  constexpr std::uint32_t other_abi = 0x40000000;
  std::array<sock_filter, 2 * refused_calls.size() + 11> filter{};
  std::size_t size = 0;
  const auto load = [&](std::uint32_t offset) { filter[size++] = {BPF_LD | BPF_W | BPF_ABS, 0, 0, offset}; };
  const auto skip = [&](std::uint16_t test, std::uint32_t value, std::uint8_t if_true, std::uint8_t if_false) {
    filter[size++] = {static_cast<std::uint16_t>(BPF_JMP | BPF_K | test), if_true, if_false, value};
  };
  const auto refuse = [&] { filter[size++] = {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ERRNO | EPERM}; };
  load(offsetof(seccomp_data, arch));
  skip(BPF_JEQ, AUDIT_ARCH_X86_64, 1, 0);
  refuse();
  load(offsetof(seccomp_data, nr));
  skip(BPF_JGE, other_abi, 0, 1);
  refuse();
  for (const int call : refused_calls) {
    skip(BPF_JEQ, call, 0, 1);
    refuse();
  }
  // Shared pages too can be kept without being counted.
  skip(BPF_JEQ, SYS_mmap, 0, 3);
  load(offsetof(seccomp_data, args) + 3 * sizeof(std::uint64_t));
  skip(BPF_JSET, MAP_SHARED, 0, 1);
  refuse();
  filter[size++] = {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ALLOW};
  return filter;
}

/// Runs in each child of a fork, where nothing may allocate.
void restrict_calls() {
  auto filter = make_filter();
  const sock_fprog program{filter.size(), filter.data()};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) != 0)
    _exit(127);
}

/// Unlike with `lower_limit`, the confined program cannot raise it again.
void lower_hard_limit(int resource, rlim_t most) {
  rlimit limit{};
  getrlimit(resource, &limit);
  limit.rlim_cur = limit.rlim_max = std::min(most, limit.rlim_max);
  setrlimit(resource, &limit);
}

/// Before Linux 5.14, the limit on processes counts all of the user's, even in a namespace.
bool counts_own_processes() {
  utsname system{};
  uname(&system);
  char* rest = nullptr;
  const long major = std::strtol(system.release, &rest, 10);
  return getpid() == 1 && std::pair(major, std::strtol(rest + 1, nullptr, 10)) >= std::pair(5L, 14L);
}

/// These lie beyond the limits that are watched from outside, and hold between two looks.
void set_backstops(std::uint64_t memory) {
  // Unlike RLIMIT_AS, this leaves out the addresses that the simulator only reserves. Threads' stacks count in full.
  constexpr std::uint64_t stacks = confined_threads * (std::uint64_t{16} << 20U);
  lower_hard_limit(RLIMIT_DATA, 2 * memory + stacks);
  lower_hard_limit(RLIMIT_FSIZE, confined_file_space);
  lower_hard_limit(RLIMIT_NOFILE, 1024);
  lower_hard_limit(RLIMIT_CORE, 0);
  if (counts_own_processes()) lower_hard_limit(RLIMIT_NPROC, 2 * confined_threads);
}

}  // namespace

void serve_confined(const std::function<Bytes(const Bytes&)>& answer) {
  const int socket = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  const std::optional<Bytes> message = receive_message(socket, max_request);
  const auto request = message ? wire::decode<ConfinedRequest>(*message) : std::nullopt;
  if (!request) throw UserError("this command is only for Warpstep's own use.");
  if (dup2(Descriptor(open("/dev/null", O_RDONLY | O_CLOEXEC)).get(), STDIN_FILENO) < 0 ||
      prctl(PR_SET_DUMPABLE, 0) != 0 || prctl(PR_SET_CHILD_SUBREAPER, 1) != 0 ||
      pthread_atfork(nullptr, nullptr, restrict_calls) != 0) {
    throw UserError("cannot confine the program: " + std::generic_category().message(errno));
  }
  set_backstops(request->memory);

  std::thread([&] {
    try {
      if (send_message(socket, answer(request->body))) return;
    } catch (const std::exception& error) {
      std::fprintf(stderr, "%s\n", error.what());
    }
    kill_descendants(getpid());
    _exit(1);
  }).detach();
  // Nothing more is sent, so this returns only when the other end is closed.
  receive_message(socket, 0);
  kill_descendants(getpid());
  _exit(0);
}

}  // namespace warpstep::toolchain
