// Tells a learner whose program reads standard input that the window has given it none.
#pragma once

#include "front/ui/state/run_view.h"

namespace warpstep::ui {

class InputHint {
 public:
  /// Reads the source once for each program.
  bool applies(const RunView& scene);

 private:
  std::shared_ptr<const Program> program_;
  bool applies_ = false;
};

}  // namespace warpstep::ui
