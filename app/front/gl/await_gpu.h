// Reading pixels back waits for the GPU, and in a browser that would hold up the whole page.
#pragma once

namespace warpstep::gl {

#ifdef __EMSCRIPTEN__
/// Pauses the frame, and lets the page go on, until all that was drawn is done. front/web defines it.
void await_gpu();
#else
inline void await_gpu() {}
#endif

}  // namespace warpstep::gl
