#include "core/base/task_pool.h"

#include <utility>

#include "core/base/platform.h"

namespace warpstep {

TaskPool::TaskPool(std::function<void()> on_change) : on_change(std::move(on_change)) {
  for (std::size_t i = 0; i < resting_threads && can_pause_threads(); ++i)
    threads_.push_back(std::async(std::launch::async, &TaskPool::work, this));
}

TaskPool::~TaskPool() {
  std::unique_lock lock(mutex_);
  is_closing_ = true;
  changed_.notify_all();
  // A task may submit another.
  for (; !threads_.empty(); lock.lock()) {
    const auto ending = std::exchange(threads_, {});
    lock.unlock();
  }
}

void TaskPool::submit(std::function<void()> task) {
  const std::scoped_lock lock(mutex_);
  tasks_.push_back(std::move(task));
  if (tasks_.size() <= idle_) return changed_.notify_one();
  threads_.remove_if(
      [](const auto& thread) { return thread.wait_for(std::chrono::seconds(0)) == std::future_status::ready; });
  threads_.push_back(std::async(std::launch::async, &TaskPool::work, this));
}

void TaskPool::work() {
  std::unique_lock lock(mutex_);
  while (!tasks_.empty() || (!is_closing_ && idle_ < resting_threads && can_pause_threads())) {
    ++idle_;
    changed_.wait(lock, [&] { return is_closing_ || !tasks_.empty(); });
    --idle_;
    if (tasks_.empty()) return;
    std::function<void()> task = std::exchange(tasks_.front(), nullptr);
    tasks_.pop_front();
    lock.unlock();
    std::exchange(task, nullptr)();
    lock.lock();
  }
}

}  // namespace warpstep
