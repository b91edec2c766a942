// OpenGL's declarations: those of 4.3 on the desktop, and those that WebGL 2 has in a browser.
#pragma once

#ifdef __EMSCRIPTEN__
#include <GLES3/gl3.h>
#else
#include <glad/glad.h>
#endif

#include <string>

namespace warpstep::gl {

#ifdef __EMSCRIPTEN__
constexpr const char* glsl_version = "#version 300 es";
#else
constexpr const char* glsl_version = "#version 330 core";
#endif

/// Of the current context: the driver's name for what draws, and for who made that.
inline std::string renderer() { return reinterpret_cast<const char*>(glGetString(GL_RENDERER)); }
inline std::string vendor() { return reinterpret_cast<const char*>(glGetString(GL_VENDOR)); }

}  // namespace warpstep::gl
