// A learner's program may write over anything in its process. Here what Warpstep reads from it is damaged on the way:
// events, the agent's replies, the heap's log, stacks and variables.
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <random>

#include "core/recording/support.h"
#include "core/session/saved_run.h"
#include "support/programs.h"
#include "support/properties.h"

namespace warpstep::testing {
namespace {

/// How many reads a run makes depends on timing, so RapidCheck draws only the seed of their damage.
struct Scribbler {
  std::mt19937 random;
  unsigned one_in = 1;
  int damaged = 0;

  void visit(void* data, ssize_t size) {
    // The smallest are single words, and the lengths of replies, which would only be waited for.
    if (size <= 8 || random() % one_in != 0) return;
    ++damaged;
    constexpr std::array<std::uint64_t, 9> words = {0, 1, 7, 255, 1025, 1U << 24U, INT_MAX, UINT64_MAX, 1ULL << 46U};
    auto* place = static_cast<std::uint8_t*>(data) + random() % (size - 7);
    if (random() % 2 == 0) {
      *place += random() % 2 == 0 ? 1 : random();
    } else {
      std::memcpy(place, &words[random() % words.size()], random() % 2 == 0 ? 4 : 8);
    }
  }
};

thread_local Scribbler* scribbler = nullptr;

}  // namespace

TEST(Fuzz, WhatAProgramSendsIsRefusedOrHarmless) {
  Scribbler damage;
  int refused = 0;
  int ended = 0;
  std::vector<Program> programs;
  for (const char* file : {"programs/coupled_blocks.cu", "programs/pipeline.cu", "programs/pointers.cu"})
    programs.push_back(compiled(data_path(file)));
  auto options = local::DeviceChoice(local::DeviceRequest::simulator).record_options(installation(), {});
  for_all(36, [&] {
    const Program program = pick_from(programs);
    damage.random.seed(pick(UINT32_MAX));
    damage.one_in = 5U << pick(4);
    options.counts_traffic = pick(2) == 0;
    scribbler = &damage;
    const std::shared_ptr<void> stop_damage(nullptr, [](void*) { scribbler = nullptr; });
    const session::Trace record = local::run_to_end(program, options, 5);
    ASSERT_TRUE(record.is_finished());
    refused += record.steps.back()->stop_reason.starts_with("it has written over") ? 1 : 0;
    ended += record.steps.back()->kind == StepKind::exit ? 1 : 0;
    const recording::Recording run = session::to_recording(program, record);
    EXPECT_FALSE(tour_of_steps(run).empty());
    if (damage.one_in == 40) replays(run);
  });
  EXPECT_GT(damage.damaged, 30);
  EXPECT_GT(refused, 0);
  EXPECT_GT(ended, 0);
}

}  // namespace warpstep::testing

// These take the place of the C library's in the tests' own process.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" ssize_t process_vm_readv(pid_t process, const iovec* local, unsigned long local_count, const iovec* remote,
                                    unsigned long remote_count, unsigned long flags) noexcept {
  const ssize_t size = syscall(SYS_process_vm_readv, process, local, local_count, remote, remote_count, flags);
  if (auto* scribbler = warpstep::testing::scribbler) scribbler->visit(local->iov_base, size);
  return size;
}

extern "C" ssize_t recv(int socket, void* data, size_t most, int flags) {
  const ssize_t size = recvfrom(socket, data, most, flags, nullptr, nullptr);
  if (auto* scribbler = warpstep::testing::scribbler) scribbler->visit(data, size);
  return size;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
