// A question that takes a while, answered on the task pool.
#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <utility>

#include "core/base/task_pool.h"

namespace warpstep {

/// Works on the latest question only: a new one stops the work on the last. For one asking thread.
template <class Question, class Answer>
class LatestTask {
 public:
  /// Shows a part of the answer early.
  using Publish = std::function<void(Answer)>;
  /// It should return or throw soon after a stop is requested. What it then gives is dropped.
  using Solver = std::function<Answer(const Question&, const std::stop_token&, const Publish&)>;

  struct Reply {
    Question question;
    Answer answer;
    bool is_final = false;
    std::string problem;  ///< What the solver threw, if it did.
  };

  LatestTask(TaskPool& pool, Solver solver) : pool_(pool), solver_(std::move(solver)) {}
  /// Waits for the solver to return.
  ~LatestTask() {
    drop();
    std::unique_lock lock(mutex_);
    ended_.wait(lock, [&] { return !is_working_; });
  }

  /// Returns the latest reply, which may be to an earlier question, or null.
  std::shared_ptr<const Reply> ask(const Question& question) {
    const std::scoped_lock lock(mutex_);
    if (!question_ || !(*question_ == question)) {
      question_ = question;
      renew(true);
    }
    return reply_;
  }

  /// As `ask`, but null until there is a reply to this very question.
  std::shared_ptr<const Reply> reply_to(const Question& question) {
    std::shared_ptr<const Reply> reply = ask(question);
    return reply && reply->question == question ? reply : nullptr;
  }

  /// Stops working, and forgets.
  void drop() {
    const std::scoped_lock lock(mutex_);
    question_.reset();
    reply_.reset();
    renew(false);
  }

 private:
  void renew(bool has_question) {
    std::exchange(current_, {}).request_stop();
    is_waiting_ = has_question;
    set_busy(has_question);
    if (has_question && !std::exchange(is_working_, true)) pool_.submit([this] { work(); });
  }

  void set_busy(bool busy) {
    if (std::exchange(is_busy_, busy) != busy) pool_.busy += busy ? 1 : -1;
  }

  void deliver(Reply reply, const std::stop_token& stop) {
    {
      const std::scoped_lock lock(mutex_);
      if (stop.stop_requested()) return;
      reply_ = std::make_shared<const Reply>(std::move(reply));
      ++pool_.answered;
      set_busy(!reply_->is_final);
    }
    pool_.on_change();
  }

  void work() {
    std::unique_lock lock(mutex_);
    for (; std::exchange(is_waiting_, false); lock.lock()) {
      const Question question = *question_;
      const std::stop_token stop = current_.get_token();
      lock.unlock();
      try {
        const Publish publish = [&](Answer part) { deliver({question, std::move(part)}, stop); };
        deliver({question, solver_(question, stop, publish), true}, stop);
      } catch (const std::exception& error) {
        deliver({question, Answer(), true, error.what()}, stop);
      }
    }
    is_working_ = false;
    ended_.notify_one();
  }

  TaskPool& pool_;
  Solver solver_;
  std::mutex mutex_;
  std::condition_variable ended_;
  std::optional<Question> question_;
  std::shared_ptr<const Reply> reply_;
  std::stop_source current_;
  bool is_waiting_ = false;
  bool is_busy_ = false;
  bool is_working_ = false;
};

/// Null without a reply, or when that has a problem.
template <class Reply>
std::shared_ptr<const decltype(Reply::answer)> answer_of(const std::shared_ptr<const Reply>& reply) {
  if (!reply || !reply->problem.empty()) return nullptr;
  return {reply, &reply->answer};
}

}  // namespace warpstep
