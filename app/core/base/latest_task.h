// Questions that take a while, answered on a thread of their own so that the window never waits.
#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

namespace warpstep::session {

/// What all the inquiries of a window share.
struct TaskPool {
  std::function<void()> on_change;  ///< Called from any thread.
  std::atomic<int> answered = 0;    ///< How many replies there have been.
  std::atomic<int> busy = 0;        ///< How many have a question that is not yet answered.
};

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
  ~LatestTask() { drop(); }
  LatestTask(const LatestTask&) = delete;
  LatestTask& operator=(const LatestTask&) = delete;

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
    changed_.notify_one();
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

  void work(const std::stop_token& closing) {
    for (std::unique_lock lock(mutex_); changed_.wait(lock, closing, [&] { return is_waiting_; }); lock.lock()) {
      is_waiting_ = false;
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
  }

  TaskPool& pool_;
  Solver solver_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::optional<Question> question_;
  std::shared_ptr<const Reply> reply_;
  std::stop_source current_;
  bool is_waiting_ = false;
  bool is_busy_ = false;
  std::jthread thread_{[this](const std::stop_token& closing) { work(closing); }};
};

}  // namespace warpstep::session
