// Takes the folders of the machine that makes a recording out of it. They would give away the user's name.
#pragma once

#include "core/model/source.h"

namespace warpstep::recording {

/// What device code calls a file, such that Sources::find knows it by its compiled name alone.
std::string plain_path(const Sources& sources, std::string_view path);

/// The same code, with plain paths.
std::string plain_ptx(const Sources& sources, std::string_view ptx);

}  // namespace warpstep::recording
