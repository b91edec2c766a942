// The order that CUDA promises between pieces of work, and no more, on either device.
//
// Work is carried out when it is submitted, which is one order that CUDA allows. It is then kept as in flight, with the
// bytes that it used, until the host has waited for it. Vector clocks say what is ordered before what.
#pragma once

#include <cuda_runtime_api.h>

#include <chrono>
#include <deque>
#include <map>
#include <thread>

#include "core/checks/footprint.h"

namespace warpstep::runtime {

/// Handles are reused; these are not.
using StreamId = std::uint64_t;

/// For each stream, the latest of its work that is behind some point.
using Clock = std::map<StreamId, std::uint64_t>;
void join(Clock& into, const Clock& other);

/// Above zero while this thread's null stream is its own stream, as under `--default-stream per-thread`.
[[gnu::tls_model("initial-exec")]] inline constinit thread_local int per_thread_depth = 0;

/// The handle that means the same at any `per_thread_depth`.
inline cudaStream_t resolve_default(cudaStream_t stream) {
  return stream == nullptr && per_thread_depth > 0 ? cudaStreamPerThread : stream;
}

class Streams {
 public:
  static constexpr StreamId legacy = 0;

  struct Properties {
    unsigned flags = cudaStreamDefault;
    int priority = 0;
  };

  struct Event {
    unsigned flags = cudaEventDefault;
    Clock clock;
    std::uint64_t number = 0;  ///< Of its latest record.
    std::optional<std::chrono::steady_clock::time_point> recorded;
    bool is_graph_edge = false;  ///< Its latest record was in a capture, where it only joins streams.
  };

  void create(cudaStream_t handle, Properties properties);
  /// Its work stays in flight.
  void destroy(cudaStream_t handle) { ids_.erase(handle); }
  bool exists(cudaStream_t handle) const;
  /// A stream that was made unseen counts as the legacy one, which is ordered with the most.
  StreamId id_of(cudaStream_t handle);
  Properties properties(StreamId id) const { return streams_.at(id).properties; }
  StreamKind kind_of(StreamId id) const;
  /// Work, and all else that takes a place in a stream, is numbered from 1.
  std::uint64_t take_number() { return ++work_count_; }

  /// All that new work in the stream would wait for.
  const Clock& front(StreamId id);
  void wait_in_stream(StreamId id, const Clock& clock) { join(streams_.at(id).clock, clock); }
  /// Puts work in flight, with the number just taken. Returns a conflict with work that it is not ordered after.
  std::optional<StreamConflict> submit(StreamId id, Work work, std::vector<checks::Usage> usages);
  /// The line of the last work is known only once the stepper has heard of its call.
  void locate_last(SourceLocation location);

  /// The host has waited.
  void finish(const Clock& clock);
  void finish_all();

  /// Some work that is behind `clock` and still in flight.
  std::optional<Work> unfinished(const Clock& clock) const;
  std::vector<std::uint32_t> launches_in_flight() const;
  void for_each_usage(const std::function<void(const Work&, const checks::Usage&)>& visit) const;

  std::map<cudaEvent_t, Event> events;

 private:
  struct Pending {
    Work work;
    std::vector<checks::Usage> usages;
  };

  struct Stream {
    Properties properties;
    Clock clock;
    std::deque<Pending> pending;
  };

  void forget_destroyed();

  std::map<StreamId, Stream> streams_{{legacy, {}}};
  std::map<cudaStream_t, StreamId> ids_;
  std::map<std::thread::id, StreamId> per_thread_;
  StreamId next_id_ = legacy + 1;
  std::uint64_t work_count_ = 0;
};

}  // namespace warpstep::runtime
