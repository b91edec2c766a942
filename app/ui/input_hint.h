// Tells a learner whose program reads standard input that the window has given it none.
#pragma once

#include "ui/scene.h"

namespace warpstep::ui {

class InputHint {
 public:
  /// Reads the source once for each program.
  bool applies(const Scene& scene);

 private:
  std::shared_ptr<const Program> program_;
  bool applies_ = false;
};

}  // namespace warpstep::ui
