#include "preload/runtime/link.h"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>

#include "core/base/wire.h"

namespace warpstep::runtime {
namespace {

constinit std::atomic<bool> watching = false;

}  // namespace

bool is_watched() { return watching; }
void set_watched(bool watched) { watching = watched; }

std::uint64_t send(protocol::Event event) {
  if (!watching) return 0;
  const LaunchView inside;
  const Bytes message = wire::encode(std::move(event));
  std::uint64_t answer = 0;
  asm volatile("int3" : "+d"(answer) : "a"(protocol::event_magic), "D"(message.data()), "S"(message.size()) : "memory");
  return answer;
}

void stop_unsupported(protocol::Unsupported unsupported) {
  std::fflush(nullptr);
  if (!watching) std::fprintf(stderr, "warpstep: the simulator does not support %s\n", unsupported.what.c_str());
  send(std::move(unsupported));
  _exit(3);
}

LaunchView::LaunchView() { ++inside_depth; }
LaunchView::~LaunchView() { --inside_depth; }

std::jthread start_own_thread(std::function<void()> work) {
  // A thread inherits the mask.
  struct AllSignalsBlocked {
    sigset_t original{};
    AllSignalsBlocked() {
      sigset_t all;
      sigfillset(&all);
      pthread_sigmask(SIG_SETMASK, &all, &original);
    }
    ~AllSignalsBlocked() { pthread_sigmask(SIG_SETMASK, &original, nullptr); }
  };
  const AllSignalsBlocked blocked;
  return std::jthread([work = std::move(work)] {
    ++inside_depth;
    work();
  });
}

}  // namespace warpstep::runtime
