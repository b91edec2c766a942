// The few ways in which the viewer in a browser differs from the desktop.
#pragma once

namespace warpstep {

#ifdef __EMSCRIPTEN__
constexpr bool is_in_browser = true;
/// False in an older browser, where a thread runs to its end once it has started. front/web/threads.cpp has the rest.
bool can_pause_threads();
#else
constexpr bool is_in_browser = false;
inline bool can_pause_threads() { return true; }
#endif

}  // namespace warpstep
