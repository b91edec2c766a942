// Graphs, and the streams that are being captured into one.
//
// A graph is kept as the calls that made its nodes, and launching it makes them again in order, each watched as usual.
// On a GPU the real graph is built as well, for its codes, and is launched instead if it holds anything else.
#pragma once

#include <atomic>
#include <functional>
#include <memory>

#include "preload/runtime/streams.h"

namespace warpstep::runtime {

/// One whole call, made in the stream that is given.
using Node = std::function<cudaError_t(cudaStream_t)>;

struct Graph {
  std::vector<Node> nodes;
  bool is_opaque = false;

  /// Stops at the first node that fails.
  cudaError_t run(cudaStream_t stream) const;
};

class Graphs {
 public:
  /// May be asked from any thread.
  bool is_any_capturing() const { return capture_count_ != 0; }
  bool is_capturing(StreamId stream) const { return members_.contains(stream); }
  /// Whether it was last recorded in a capture that is still going on.
  bool holds(cudaEvent_t event) const { return events_.contains(event); }
  cudaStreamCaptureStatus status(StreamId stream) const;

  /// These answer as hardware does.
  cudaError_t begin(StreamId stream, cudaStreamCaptureMode mode);
  cudaError_t add(StreamId stream, Node node);
  cudaError_t end(StreamId stream, Graph& graph);
  /// True when the event or the stream belongs to a capture, and so nothing else is to be done.
  bool record(cudaEvent_t event, StreamId stream);
  bool wait(StreamId stream, cudaEvent_t event);

  /// What a capture says to a call that is not captured. A refusal spoils the capture.
  /// @{
  cudaError_t admit_work(StreamId stream, const Streams& streams);
  /// Whether the stream is one that a capture holds up, whatever the call.
  cudaError_t admit_use(StreamId stream, const Streams& streams);
  /// Allocating, freeing, and waiting for any stream or event, which a capture's mode may allow.
  cudaError_t admit_unsafe();
  cudaError_t admit_device_wait();
  cudaError_t admit_wait_for(cudaEvent_t event);
  /// For a stream that is to wait for an event that has been recorded.
  cudaError_t admit_link(StreamId stream, cudaEvent_t event);
  /// @}
  /// A call that cannot be followed may have changed any graph.
  void make_opaque();

  /// Graphs and their instances, by handle.
  std::map<const void*, Graph> known;

 private:
  struct Capture {
    Graph graph;
    StreamId origin = 0;
    cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal;
    std::thread::id thread = std::this_thread::get_id();
    bool is_spoilt = false;

    /// For the calling thread.
    bool allows_unsafe_calls() const {
      return mode == cudaStreamCaptureModeRelaxed ||
             (mode == cudaStreamCaptureModeThreadLocal && thread != std::this_thread::get_id());
    }
  };

  /// A place in a capture.
  struct Member {
    std::shared_ptr<Capture> capture;
    Clock clock;
  };

  /// Spoils the first capture with a member that `objects`, and then returns `status`.
  cudaError_t refuse_if(cudaError_t status, const std::function<bool(StreamId, const Capture&)>& objects);

  std::map<StreamId, Member> members_;
  std::map<cudaEvent_t, Member> events_;
  std::atomic<int> capture_count_ = 0;
};

}  // namespace warpstep::runtime
