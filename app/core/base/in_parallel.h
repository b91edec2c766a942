// Work on a list, spread over threads.
#pragma once

#include <algorithm>
#include <atomic>
#include <functional>
#include <future>
#include <thread>
#include <vector>

namespace warpstep {

inline unsigned cores_up_to(unsigned most) { return std::clamp(std::thread::hardware_concurrency(), 1U, most); }

/// Calls `work` for each index on up to `threads` threads, and gives the results in order as they come.
template <class Result>
void in_parallel(std::size_t count, unsigned threads, const std::function<Result(std::size_t)>& work,
                 const std::function<void(std::size_t, const Result&)>& take) {
  std::vector<std::packaged_task<Result(std::size_t)>> tasks;
  std::vector<std::future<Result>> results;
  results.reserve(count);
  for (std::size_t i = 0; i < count; ++i) results.push_back(tasks.emplace_back(work).get_future());
  std::atomic<std::size_t> next = 0;
  std::vector<std::jthread> workers(std::min<std::size_t>(threads, count));
  for (std::jthread& worker : workers) {
    worker = std::jthread([&](const std::stop_token& stop) {
      for (std::size_t i = next++; i < count && !stop.stop_requested(); i = next++) tasks[i](i);
    });
  }
  for (std::size_t i = 0; i < count; ++i) take(i, results[i].get());
}

}  // namespace warpstep
