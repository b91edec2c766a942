// Linker names to the names that the learner wrote.
#pragma once

#include <string>

namespace warpstep {

/// "_Z3sumIfEvPT_" becomes "sum<float>": qualified, without return type or parameters. Other text is returned as it is.
std::string readable_name(const std::string& symbol);

}  // namespace warpstep
