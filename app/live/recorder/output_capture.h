// What the program prints, kept in a file of fixed size so that endless output neither blocks it nor fills memory.
#pragma once

#include <string>

#include "core/base/files.h"
#include "live/os/descriptor.h"

namespace warpstep::recorder {

constexpr std::size_t max_kept_output = 1U << 20U;
constexpr const char* output_cut_notice = "\n[Output after the first MiB is not kept.]\n";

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

}  // namespace warpstep::recorder
