// The two ways of keeping what the program prints.
#pragma once

#include <array>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

#include "core/base/files.h"
#include "core/model/address.h"
#include "live/os/descriptor.h"

namespace warpstep::recorder {

constexpr std::size_t max_kept_output = 1U << 20U;
constexpr const char* output_cut_notice = "\n[Output after the first MiB is not kept.]\n";

/// A file of fixed size, so that endless output neither blocks the program nor fills memory.
class OutputCapture {
 public:
  OutputCapture();

  int descriptor() const { return file_.get(); }
  /// What was printed since the last call.
  std::string take();

 private:
  Descriptor file_;
  long taken_ = 0;
};

/// Also passes it on to Warpstep's own standard output and error as it comes.
/// Where those two are one file, such as a terminal, their order matters more than telling them apart, so they share a
/// pipe and all counts as standard output.
class OutputTee {
 public:
  /// Throws UserError.
  OutputTee();
  ~OutputTee();

  /// While the result lives, this process's two streams lead here, for a child to inherit. Call it once.
  std::shared_ptr<void> divert();
  /// What was printed since the last call. All of it has been passed on.
  std::string take();
  /// The parts of all that was taken which went to standard error.
  std::vector<AddressRange> error_parts() const;

 private:
  struct Channel {
    Descriptor original;
    Descriptor read_end;  ///< Closed once there can be no more, or nobody takes it.
    Descriptor write_end;
    std::uint64_t received = 0;
    std::uint64_t passed_on = 0;
  };

  void pump();
  void pass_on(Channel& channel);
  void keep(std::string_view text, bool is_error);

  std::array<Channel, 2> channels_;
  Descriptor closing_;
  mutable std::mutex mutex_;
  std::condition_variable passed_on_;
  std::string kept_;
  std::size_t taken_ = 0;
  std::vector<AddressRange> error_parts_;
  std::thread thread_;
};

}  // namespace warpstep::recorder
