// What the rest of Warpstep takes for granted of a run, because the recorder makes it so. A file is held to it here.
// What no run could have made is refused, by throwing Unsound, and what is too large by throwing Refusal.
// What an odd program might have made is trimmed.
#pragma once

#include "core/model/launch_capture.h"
#include "core/model/launch_soundness.h"
#include "core/model/source.h"
#include "core/recording/recording.h"

namespace warpstep::recording {

void make_sound(Contents& contents);
/// Its types have been repaired.
void make_sound(Step& step);
/// Its steps are sound.
void make_sound(Recording& recording);

/// What device code calls a file, such that Sources::find knows it by its compiled name alone.
std::string plain_path(const Sources& sources, std::string_view path);

/// The same code, with plain paths.
std::string plain_ptx(const Sources& sources, std::string_view ptx);

}  // namespace warpstep::recording
