#include "live/os/subprocess.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>

#include "core/base/files.h"
#include "live/os/cleanup_process.h"
#include "live/os/command.h"
#include "live/os/descriptor.h"

namespace warpstep::toolchain {

ToolResult run_tool(const std::vector<std::string>& arguments, const ToolOptions& options) {
  constexpr std::size_t max_output = 4U << 20U;
  const Command command(arguments, options.environment);
  const std::filesystem::path program = arguments.at(0);
  std::array<int, 2> ends{-1, -1};
  const pid_t child = pipe2(ends.data(), O_CLOEXEC) == 0 ? fork() : -1;
  if (child == 0) {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    lower_limit(RLIMIT_DATA, options.max_memory);
    lower_limit(RLIMIT_CPU, options.max_cpu_seconds);
    dup2(open(options.input.c_str(), O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(ends[1], STDOUT_FILENO);
    dup2(ends[1], STDERR_FILENO);
    if (chdir(options.directory.c_str()) != 0) _exit(127);
    command.exec(program);
  }
  const int error = errno;
  const Descriptor output(ends[0]);
  close(ends[1]);
  if (child < 0) throw UserError("cannot start " + arguments[0] + ": " + std::generic_category().message(error));
  setpgid(child, child);

  ToolResult result;
  {
    const CleanupProcess cleanup(child);
    const std::stop_callback on_stop(options.stop, [child] { kill(-child, SIGKILL); });
    std::array<char, 4096> chunk{};
    for (ssize_t got = 0; (got = read(output.get(), chunk.data(), chunk.size())) > 0 || (got < 0 && errno == EINTR);) {
      if (got > 0 && result.output.size() < max_output) result.output.append(chunk.data(), got);
      if (got > 0 && options.on_output) options.on_output({chunk.data(), static_cast<std::size_t>(got)});
    }
  }
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  result.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  return result;
}

}  // namespace warpstep::toolchain
