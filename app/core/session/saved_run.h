// Between a session's state and a recording of it.
#pragma once

#include "core/session/session.h"

namespace warpstep::session {

/// The run must be finished. The result shares its steps.
recording::Recording to_recording(const Program& program, const Trace& trace);
/// What a recording keeps of a lesson: its words, and those of the one program.
course::Lesson excerpt(const course::Lesson& lesson, const course::Variant& variant);
/// A finished state. `file` is where the recording was read from.
State to_state(recording::Recording recording, const std::filesystem::path& file);

}  // namespace warpstep::session
