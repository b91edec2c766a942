#include "live/recorder/output.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

#include "core/base/limits.h"

namespace warpstep::recorder {

OutputCapture::OutputCapture() : file_(memfd_create("output", MFD_CLOEXEC | MFD_ALLOW_SEALING)) {
  // The spare room lets the write that crosses the limit succeed, which is how the crossing is noticed.
  rlimit largest_file{};
  getrlimit(RLIMIT_FSIZE, &largest_file);
  const rlim_t size = std::min<rlim_t>(limit_of(Limit::output) + max_kept_output, largest_file.rlim_cur);
  if (ftruncate(file_.get(), static_cast<off_t>(size)) != 0 ||
      fcntl(file_.get(), F_ADD_SEALS, F_SEAL_GROW | F_SEAL_SHRINK) != 0) {
    throw UserError("cannot make a file for the program's output: " + std::generic_category().message(errno));
  }
}

std::string OutputCapture::take() {
  constexpr long capacity = max_kept_output;
  // The program's descriptors share this one's position.
  const long end = std::clamp<long>(lseek(file_.get(), 0, SEEK_CUR), taken_, capacity);
  std::string text(end - taken_, '\0');
  text.resize(std::max<long>(0, pread(file_.get(), text.data(), text.size(), taken_)));
  if (end == capacity && taken_ < capacity) text += output_cut_notice;
  taken_ = end;
  return text;
}

}  // namespace warpstep::recorder
