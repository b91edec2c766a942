// The threads on which a window's slow work is done, so that the window never waits.
#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <list>
#include <memory>

namespace warpstep {

/// A task may wait for long, as for a compiler, so none queues behind another: when all threads are busy, one more is
/// started, and it ends when it has nothing to do.
class TaskPool {
 public:
  /// `on_change` is called from any thread when there is something new to show.
  explicit TaskPool(std::function<void()> on_change = [] {});
  /// Finishes all tasks.
  ~TaskPool();

  /// The task must not throw.
  void submit(std::function<void()> task);
  /// For an object whose destructor may take a while.
  void dispose(std::shared_ptr<void> object) {
    if (object) submit([old = std::move(object)] {});
  }

  const std::function<void()> on_change;
  std::atomic<int> answered = 0;  ///< How many replies the LatestTasks have given.
  std::atomic<int> busy = 0;      ///< How many of them have a question that is not yet answered.

 private:
  static constexpr std::size_t resting_threads = 2;

  void work();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> tasks_;
  std::size_t idle_ = 0;
  bool is_closing_ = false;
  std::list<std::future<void>> threads_;
};

}  // namespace warpstep
