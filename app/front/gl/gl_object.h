// Owners of OpenGL objects. Each must be made, used and destroyed while its context is current.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <vector>

#include "front/gl/opengl.h"

namespace warpstep::gl {

class Texture {
 public:
  Texture() { glGenTextures(1, &name_); }
  ~Texture() { glDeleteTextures(1, &name_); }
  Texture(const Texture&) = delete;
  Texture& operator=(const Texture&) = delete;

  /// Binds it, and gives it new, undefined storage if the size differs. `format` must stay the same, and is GL_R32UI,
  /// GL_RGBA32UI or GL_RGBA8.
  void resize(int width, int height, GLenum format);
  /// Makes it a picture of these pixels, which have red in the lowest byte.
  void set_pixels(int width, int height, const std::uint32_t* pixels);
  /// Makes a picture transparent.
  void clear() const;
  /// The top left of a GL_RGBA32UI texture. It waits for all that was drawn.
  std::vector<std::array<std::uint32_t, 4>> read(int width, int height) const;

  GLuint name() const { return name_; }
  int width() const { return width_; }
  int height() const { return height_; }
  GLenum format() const { return format_; }

 private:
  GLuint name_ = 0;
  int width_ = 0;
  int height_ = 0;
  GLenum format_ = 0;
};

/// Makes a texture the target of drawing and of glReadPixels while it lives.
class DrawInto {
 public:
  explicit DrawInto(const Texture& texture);
  ~DrawInto();
  DrawInto(const DrawInto&) = delete;
  DrawInto& operator=(const DrawInto&) = delete;

 private:
  GLuint framebuffer_ = 0;
};

/// A GPU that is built for computing draws pixels with only a few of its multiprocessors.
enum class Stage : std::uint8_t { fragment, compute };
/// Of the current context.
Stage best_stage();

/// Works out each pixel of a target by itself.
class Shader {
 public:
  /// `body` defines `result_at` for main.glsl in `folder`. Throws UserError with the driver's log.
  Shader(const std::filesystem::path& folder, const std::string& body, Stage stage);
  ~Shader();
  Shader(const Shader&) = delete;
  Shader& operator=(const Shader&) = delete;

  void use() const { glUseProgram(program_); }
  GLint uniform(const char* name) const { return glGetUniformLocation(program_, name); }
  /// Fills the first `width` pixels of some rows. It must be in use.
  void fill(const Texture& target, int width, int first_row, int end_row) const;

 private:
  void dispatch(const Texture& target, int width, int first_row, int end_row) const;

  Stage stage_;
  GLuint program_ = glCreateProgram();
  GLuint vertices_ = 0;
};

}  // namespace warpstep::gl
