#include "front/web/threads.h"

#include <emscripten.h>
#include <emscripten/stack.h>
#include <pthread.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdlib>
#include <map>

#include "core/base/platform.h"
#include "core/base/share_time.h"
#include "front/web/imports.h"

/// The C++ runtime's record of the exceptions in flight, of which it has only one.
struct Exceptions {
  void* caught = nullptr;
  unsigned uncaught = 0;
};

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the runtime and the linker fix these names.
extern "C" {
Exceptions* __cxa_get_globals();
void _emscripten_stack_restore(std::uintptr_t pointer);
int __real___cxa_guard_acquire(void* guard);
void __real___cxa_guard_release(void* guard);
void __real___cxa_guard_abort(void* guard);
}

namespace warpstep::web {
namespace {

constexpr double turn_milliseconds = 8;
constexpr std::size_t stack_size = 4U << 20U;

struct Thread {
  int id = 0;
  void* (*body)(void*) = nullptr;
  void* argument = nullptr;
  std::unique_ptr<char[]> stack;  ///< Null until it has started.
  const void* awaited = nullptr;
  double due = 0;  ///< When it needs a turn.
  Exceptions exceptions;
  bool is_running = false;
  bool has_ended = false;
  bool is_detached = false;
};

/// The C entry points below have no other way to it.
struct Scheduler {
  std::map<int, Thread> threads;
  Thread* current = nullptr;  ///< Null for the main thread.
  int latest_id = 1;          ///< 1 is the main thread's.
  double end_of_turn = 0;
  std::uintptr_t main_stack = 0;
  /// While it is above zero, the current thread keeps its turn.
  int holds = 0;
  unsigned allocations = 0;
} scheduler;

/// The parameters and locals that are in memory need a stack of their own. The browser keeps the rest.
[[gnu::noinline]] void switch_out(int id) {
  const std::uintptr_t own = emscripten_stack_get_current();
  _emscripten_stack_restore(scheduler.main_stack);
  pause_thread(id);
  _emscripten_stack_restore(own);
}

[[gnu::noinline]] void run_body(const Thread& thread) { thread.body(thread.argument); }

void wake(const void* awaited) {
  for (auto& [id, thread] : scheduler.threads) {
    if (thread.awaited == awaited) thread.due = 0;
  }
}

void give_turn(Thread& thread) {
  Thread* const caller = std::exchange(scheduler.current, &thread);
  std::swap(*__cxa_get_globals(), thread.exceptions);
  thread.is_running = true;
  if (can_pause_threads()) {
    scheduler.main_stack = emscripten_stack_get_current();
    resume_thread(thread.id);
  } else {
    run_body(thread);
    thread.has_ended = true;
  }
  thread.is_running = false;
  std::swap(*__cxa_get_globals(), thread.exceptions);
  scheduler.current = caller;
  if (!thread.has_ended) return;
  wake(&thread);
  if (thread.is_detached) scheduler.threads.erase(thread.id);
}

/// The one that has waited longest for its turn, or null.
Thread* next_thread(double now) {
  Thread* next = nullptr;
  for (auto& [id, thread] : scheduler.threads) {
    if (thread.has_ended || thread.is_running || thread.due > now) continue;
    if (next == nullptr || thread.due < next->due) next = &thread;
  }
  return next;
}

/// It may return before anything has woken it.
void wait_for(const void* awaited, double due = INFINITY) {
  Thread* const thread = scheduler.current;
  if (thread == nullptr || !can_pause_threads()) return void(run_threads());
  const int error = errno;
  thread->awaited = awaited;
  thread->due = due;
  switch_out(thread->id);
  thread->awaited = nullptr;
  errno = error;
}

int& lock_of(pthread_mutex_t* mutex) { return *reinterpret_cast<int*>(mutex); }

Thread& thread_of(pthread_t handle) { return scheduler.threads.at(static_cast<int>(handle)); }

}  // namespace

double run_threads() {
  double now = emscripten_get_now();
  scheduler.end_of_turn = now + turn_milliseconds;
  while (now < scheduler.end_of_turn) {
    Thread* const thread = next_thread(now);
    if (thread == nullptr) break;
    if (!thread->stack && can_pause_threads()) thread->stack = std::make_unique_for_overwrite<char[]>(stack_size);
    give_turn(*thread);
    now = emscripten_get_now();
  }
  const Thread* const next = next_thread(std::numeric_limits<double>::max());
  return next == nullptr ? -1 : std::max(0.0, next->due - now);
}

extern "C" {

EMSCRIPTEN_KEEPALIVE void run_thread(int /*id*/) {
  Thread* const thread = scheduler.current;
  _emscripten_stack_restore(reinterpret_cast<std::uintptr_t>(thread->stack.get() + stack_size) & ~std::uintptr_t{15});
  run_body(*thread);
  _emscripten_stack_restore(scheduler.main_stack);
  thread->has_ended = true;
}

int __wrap_pthread_create(pthread_t* handle, const pthread_attr_t* /*attributes*/, void* (*body)(void*),
                          void* argument) {
  const int id = ++scheduler.latest_id;
  std::map<int, Thread> made;
  made[id] = {id, body, argument};
  // Allocating may give other threads a turn, so the list changes only afterwards.
  scheduler.threads.merge(made);
  *handle = id;
  return 0;
}

int __wrap_pthread_join(pthread_t handle, void** /*result*/) {
  const Thread& thread = thread_of(handle);
  while (!thread.has_ended) wait_for(&thread);
  scheduler.threads.erase(int{thread.id});
  return 0;
}

int __wrap_pthread_detach(pthread_t handle) {
  Thread& thread = thread_of(handle);
  thread.is_detached = true;
  if (thread.has_ended) scheduler.threads.erase(int{thread.id});
  return 0;
}

pthread_t __wrap_pthread_self() { return scheduler.current != nullptr ? scheduler.current->id : 1; }

int __wrap_pthread_mutex_trylock(pthread_mutex_t* mutex) { return std::exchange(lock_of(mutex), 1) == 0 ? 0 : EBUSY; }

int __wrap_pthread_mutex_lock(pthread_mutex_t* mutex) {
  while (__wrap_pthread_mutex_trylock(mutex) != 0) wait_for(mutex);
  return 0;
}

int __wrap_pthread_mutex_unlock(pthread_mutex_t* mutex) {
  lock_of(mutex) = 0;
  wake(mutex);
  return 0;
}

int __wrap_pthread_cond_timedwait(pthread_cond_t* condition, pthread_mutex_t* mutex, const timespec* until) {
  double due = INFINITY;
  if (until != nullptr) {
    due = emscripten_get_now() - emscripten_date_now() + 1e3 * static_cast<double>(until->tv_sec) +
          1e-6 * static_cast<double>(until->tv_nsec);
  }
  __wrap_pthread_mutex_unlock(mutex);
  wait_for(condition, due);
  __wrap_pthread_mutex_lock(mutex);
  return emscripten_get_now() < due ? 0 : ETIMEDOUT;
}

int __wrap_pthread_cond_wait(pthread_cond_t* condition, pthread_mutex_t* mutex) {
  return __wrap_pthread_cond_timedwait(condition, mutex, nullptr);
}

int __wrap_pthread_cond_broadcast(pthread_cond_t* condition) {
  wake(condition);
  return 0;
}

int __wrap_pthread_cond_signal(pthread_cond_t* condition) { return __wrap_pthread_cond_broadcast(condition); }

// The runtime takes a second thread at a static variable that is being initialized for a recursion, and aborts.
int __wrap___cxa_guard_acquire(void* guard) {
  const int is_first = __real___cxa_guard_acquire(guard);
  scheduler.holds += is_first;
  return is_first;
}

void __wrap___cxa_guard_release(void* guard) {
  --scheduler.holds;
  __real___cxa_guard_release(guard);
}

void __wrap___cxa_guard_abort(void* guard) {
  --scheduler.holds;
  __real___cxa_guard_abort(guard);
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

}  // namespace warpstep::web

bool warpstep::can_pause_threads() {
  static const bool can = has_promise_integration();
  return can;
}

void warpstep::share_time() {
  if (web::scheduler.current == nullptr || web::scheduler.holds > 0 || !can_pause_threads()) return;
  if (const double now = emscripten_get_now(); now >= web::scheduler.end_of_turn) web::wait_for(nullptr, now);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
/// Nearly all slow work allocates, so it needs no calls of `share_time` of its own.
void* operator new(std::size_t size) {
  constexpr std::size_t page = 4096;
  if (size >= page || ++warpstep::web::scheduler.allocations % 128 == 0) warpstep::share_time();
  if (void* block = std::malloc(std::max<std::size_t>(size, 1))) return block;
  throw std::bad_alloc();
}

void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, std::size_t /*size*/) noexcept { std::free(block); }
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
