// The task pool, and the questions that it answers.
#include <gtest/gtest.h>

#include <latch>
#include <semaphore>
#include <set>
#include <thread>

#include "core/base/latest_task.h"

namespace warpstep::testing {

TEST(TaskPool, NoTaskWaitsForAnother) {
  std::atomic<int> met = 0;
  {
    std::latch all(20);
    TaskPool pool;
    for (int i = 0; i < 20; ++i) {
      pool.submit([&] {
        all.arrive_and_wait();
        ++met;
      });
    }
  }
  EXPECT_EQ(met, 20);
}

TEST(TaskPool, ItEndsAfterTheTasksThatItsTasksSubmit) {
  std::weak_ptr<int> watched;
  {
    TaskPool pool;
    auto object = std::make_shared<int>();
    watched = object;
    pool.submit([&pool, object = std::move(object)] { pool.dispose(object); });
  }
  EXPECT_TRUE(watched.expired());
}

TEST(LatestTask, ANewQuestionStopsTheLastAndAProblemIsAReply) {
  std::counting_semaphore<> changed(0);
  std::counting_semaphore<> begun(0);
  TaskPool pool([&] { changed.release(); });
  LatestTask<int, int> task(pool, [&](int question, const std::stop_token& stop, const auto& /*publish*/) {
    begun.release();
    while (question == 1 && !stop.stop_requested()) std::this_thread::yield();
    return question < 0 ? throw std::runtime_error("negative") : 10 * question;
  });
  EXPECT_EQ(task.ask(1), nullptr);
  begun.acquire();
  EXPECT_EQ(pool.busy, 1);
  task.ask(2);
  changed.acquire();
  EXPECT_EQ(*answer_of(task.reply_to(2)), 20);
  EXPECT_EQ(pool.answered, 1) << "what a stopped solver gives is dropped";
  EXPECT_EQ(pool.busy, 0);

  task.ask(-1);
  changed.acquire();
  EXPECT_EQ(task.reply_to(-1)->problem, "negative");
  EXPECT_EQ(answer_of(task.reply_to(-1)), nullptr);
}

}  // namespace warpstep::testing
