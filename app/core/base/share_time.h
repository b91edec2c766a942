// The browser has one thread, so long work must stop now and then to let the page respond.
#pragma once

namespace warpstep {

/// Lets other tasks run if this one has had its turn. Long work calls it every few milliseconds at least. A call costs
/// about 100 ns in the browser, and nothing on the desktop.
#ifdef __EMSCRIPTEN__
void share_time();
#else
inline void share_time() {}
#endif

}  // namespace warpstep
