#include "front/window/quit_signals.h"

#include <semaphore.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdlib>

namespace warpstep::ui {
namespace {

constexpr unsigned seconds_to_close = 10;

// A signal handler can reach only globals.
std::atomic<int> quit_signal = 0;
sem_t quit_posted;

void on_quit_signal(int signal) {
  if (int none = 0; !quit_signal.compare_exchange_strong(none, signal)) return;
  alarm(seconds_to_close);
  sem_post(&quit_posted);
}

void replace_handlers(void (*old)(int), void (*wanted)(int)) {
  for (const int signal : {SIGTERM, SIGHUP, SIGINT}) {
    struct sigaction action {};
    if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler != old) continue;
    action.sa_handler = wanted;
    action.sa_flags = SA_RESTART;
    sigaction(signal, &action, nullptr);
  }
}

/// The handlers stay until now, so that a signal cannot cut short the saving that follows a window's closing.
void end_by_quit_signal() {
  replace_handlers(on_quit_signal, SIG_DFL);
  if (quit_signal != 0) std::raise(quit_signal);
}

}  // namespace

QuitSignals::QuitSignals(std::function<void(int)> on_signal) {
  sem_init(&quit_posted, 0, 0);
  std::atexit(end_by_quit_signal);
  replace_handlers(SIG_DFL, on_quit_signal);
  closer_ = std::thread([on_signal = std::move(on_signal)] {
    TEMP_FAILURE_RETRY(sem_wait(&quit_posted));
    if (quit_signal != 0) on_signal(quit_signal);
  });
}

bool QuitSignals::stop_catching() {
  if (quit_signal == 0) replace_handlers(on_quit_signal, SIG_DFL);
  return quit_signal != 0;
}

QuitSignals::~QuitSignals() {
  sem_post(&quit_posted);
  closer_.join();
}

}  // namespace warpstep::ui
