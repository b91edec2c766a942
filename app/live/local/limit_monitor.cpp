#include "live/local/limit_monitor.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "core/base/limits.h"
#include "live/os/process_tree.h"

namespace warpstep::local {
namespace {

constexpr std::chrono::milliseconds running_interval(50);
constexpr std::chrono::milliseconds paused_interval(1000);
constexpr std::chrono::seconds time_to_stop(5);

/// The number after `key` in one of a process's files under /proc, or 0.
std::uint64_t figure_of(pid_t process, std::string_view file, std::string_view key) {
  std::ifstream words(fmt::format("/proc/{}/{}", process, file));
  std::uint64_t figure = 0;
  for (std::string word; words >> word;) {
    if (word == key && words >> figure) break;
  }
  return figure;
}

std::uint64_t output_position(pid_t process) { return figure_of(process, "fdinfo/1", "pos:"); }

/// A pipe or a terminal has no position, but the kernel counts what is written, and how much of that goes to a disk.
std::uint64_t written_to_streams(pid_t process) {
  const std::uint64_t all = figure_of(process, "io", "wchar:");
  return all - std::min(all, figure_of(process, "io", "write_bytes:"));
}

}  // namespace

LimitMonitor::LimitMonitor(pid_t program, std::function<void(std::string)> interrupt, std::function<void()> kill,
                           std::function<std::uint64_t()> bookkeeping)
    : program_(program),
      interrupt_(std::move(interrupt)),
      kill_(std::move(kill)),
      bookkeeping_(std::move(bookkeeping)),
      max_memory_(limit_of(Limit::memory)),
      max_output_(limit_of(Limit::output)),
      max_threads_(limit_of(Limit::threads)),
      first_position_(output_position(program)),
      thread_([this](const std::stop_token& stop) { watch(stop); }) {}

void LimitMonitor::set_running(bool is_running) {
  const std::scoped_lock lock(mutex_);
  is_running_ = is_running;
  if (is_running) started_.notify_one();
}

void LimitMonitor::expect_end() {
  const std::scoped_lock lock(mutex_);
  if (!deadline_) deadline_ = Clock::now() + time_to_stop;
}

void LimitMonitor::watch(const std::stop_token& stop) {
  while (true) {
    std::unique_lock lock(mutex_);
    started_.wait_for(lock, stop, paused_interval, [this] { return is_running_ || deadline_; });
    std::condition_variable_any().wait_for(lock, stop, running_interval, [] { return false; });
    if (stop.stop_requested()) return;
    if (deadline_ && Clock::now() > *deadline_) return kill_();
    lock.unlock();
    look();
  }
}

void LimitMonitor::look() {
  const toolchain::ProcessTree tree = toolchain::survey_processes(program_, max_threads_);
  if (tree.threads > max_threads_) interrupt_("it started more threads and processes than " + describe(Limit::threads));
  if (tree.memory + bookkeeping_() > max_memory_) interrupt_("it used more memory than " + describe(Limit::memory));
  // An interruption stops only one of its threads.
  if (tree.memory > max_memory_ + std::max<std::uint64_t>(max_memory_ / 4, 1U << 30U)) kill_();
  if (output_position(program_) > first_position_ + max_output_) {
    interrupt_("it printed more than " + describe(Limit::output));
  } else if (written_to_streams(program_) > max_output_) {
    interrupt_("it printed or piped more than " + describe(Limit::output));
  }
}

}  // namespace warpstep::local
