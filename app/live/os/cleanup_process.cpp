#include "live/os/cleanup_process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>

namespace warpstep {

// A tool that has not been killed yet may make a file while the folder is being emptied.
CleanupProcess::CleanupProcess(const std::filesystem::path& folder, int lock) {
  start(R"(command -p rm -rf -- "$TARGET" || { command -p sleep 1; command -p rm -rf -- "$TARGET"; })", folder, lock);
}

CleanupProcess::CleanupProcess(pid_t group) { start(R"(kill -s KILL -- "-$TARGET")", std::to_string(group), -1); }

void CleanupProcess::start(const std::string& job, const std::string& target, int lock) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return;
  socket_ = Descriptor(ends[0]);
  const Descriptor theirs(ends[1]);
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, theirs.get(), STDIN_FILENO);
  // It must not keep open a pipe that someone is reading Warpstep's output from.
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_addopen(&files, stream, "/dev/null", O_WRONLY, 0);
  if (lock >= 0) posix_spawn_file_actions_adddup2(&files, lock, lock == 3 ? 4 : 3);
  // In a session of its own, it outlives Ctrl C and a signal to Warpstep's whole group.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);

  // The shell never parses the target: it is the value of a variable.
  std::array<std::string, 4> texts = {"/bin/sh", "-c", "read -r dismissed && exit; " + job, "TARGET=" + target};
  const std::array<char*, 4> arguments = {texts[0].data(), texts[1].data(), texts[2].data(), nullptr};
  const std::array<char*, 2> variables = {texts[3].data(), nullptr};
  if (posix_spawn(&pid_, arguments[0], &files, &attributes, arguments.data(), variables.data()) != 0) pid_ = 0;
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
}

CleanupProcess::~CleanupProcess() {
  if (pid_ <= 0) return;
  send(socket_.get(), "\n", 1, MSG_NOSIGNAL);
  TEMP_FAILURE_RETRY(waitpid(pid_, nullptr, 0));
}

}  // namespace warpstep
