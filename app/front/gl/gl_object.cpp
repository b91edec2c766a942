#include "front/gl/gl_object.h"

#include "core/base/files.h"
#include "core/base/platform.h"

namespace warpstep::gl {
namespace {

/// WebGL demands these.
constexpr const char* precisions = "\nprecision highp float;\nprecision highp int;\nprecision highp usampler2D;\n";

/// Returns the compiler's log.
std::string attach(GLuint program, GLenum stage, const std::string& body) {
  const bool is_drawn = stage == GL_VERTEX_SHADER || stage == GL_FRAGMENT_SHADER;
  const std::array<const char*, 3> parts = {is_drawn ? glsl_version : "#version 430 core\n#define COMPUTE\n",
                                            is_in_browser ? precisions : "\n", body.c_str()};
  const GLuint shader = glCreateShader(stage);
  glShaderSource(shader, parts.size(), parts.data(), nullptr);
  glCompileShader(shader);
  std::array<char, 2048> log{};
  glGetShaderInfoLog(shader, log.size(), nullptr, log.data());
  glAttachShader(program, shader);
  glDeleteShader(shader);
  return log.data();
}

}  // namespace

void Texture::resize(int width, int height, GLenum format) {
  glBindTexture(GL_TEXTURE_2D, name_);
  if (width == width_ && height == height_) return;
  width_ = width;
  height_ = height;
  format_ = format;
  const bool is_integer = format == GL_R32UI || format == GL_RGBA32UI;
  const GLenum parts = format == GL_R32UI ? GL_RED_INTEGER : is_integer ? GL_RGBA_INTEGER : GL_RGBA;
  glTexImage2D(GL_TEXTURE_2D, 0, static_cast<GLint>(format), width, height, 0, parts,
               is_integer ? GL_UNSIGNED_INT : GL_UNSIGNED_BYTE, nullptr);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
}

void Texture::set_pixels(int width, int height, const std::uint32_t* pixels) {
  resize(width, height, GL_RGBA8);
  glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
}

void Texture::clear() const {
  const DrawInto target(*this);
  glClearBufferfv(GL_COLOR, 0, std::array<float, 4>().data());
}

std::vector<std::array<std::uint32_t, 4>> Texture::read(int width, int height) const {
  std::vector<std::array<std::uint32_t, 4>> texels(static_cast<std::size_t>(width) * height);
  const DrawInto source(*this);
  glReadPixels(0, 0, width, height, GL_RGBA_INTEGER, GL_UNSIGNED_INT, texels.data());
  return texels;
}

DrawInto::DrawInto(const Texture& texture) {
  glGenFramebuffers(1, &framebuffer_);
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer_);
  glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture.name(), 0);
  glViewport(0, 0, texture.width(), texture.height());
}

DrawInto::~DrawInto() {
  glBindFramebuffer(GL_FRAMEBUFFER, 0);
  glDeleteFramebuffers(1, &framebuffer_);
}

#ifdef __EMSCRIPTEN__
// WebGL has no compute shaders.
constexpr GLenum compute_shader = GL_NONE;
Stage best_stage() { return Stage::fragment; }
void Shader::dispatch(const Texture& /*target*/, int /*width*/, int /*first_row*/, int /*end_row*/) const {}
#else
constexpr GLenum compute_shader = GL_COMPUTE_SHADER;
Stage best_stage() { return GLAD_GL_VERSION_4_3 != 0 ? Stage::compute : Stage::fragment; }

void Shader::dispatch(const Texture& target, int width, int first_row, int end_row) const {
  constexpr int group_width = 64;  // As in main.glsl.
  glBindImageTexture(0, target.name(), 0, GL_FALSE, 0, GL_WRITE_ONLY, target.format());
  glUniform2ui(uniform("part"), width, first_row);
  glDispatchCompute((width + group_width - 1) / group_width, end_row - first_row, 1);
  glMemoryBarrier(GL_TEXTURE_FETCH_BARRIER_BIT | GL_SHADER_IMAGE_ACCESS_BARRIER_BIT | GL_TEXTURE_UPDATE_BARRIER_BIT |
                  GL_FRAMEBUFFER_BARRIER_BIT);
}
#endif

Shader::Shader(const std::filesystem::path& folder, const std::string& body, Stage stage) : stage_(stage) {
  std::string log = attach(program_, stage == Stage::compute ? compute_shader : GL_FRAGMENT_SHADER,
                           body + read_file(folder / "main.glsl"));
  if (stage == Stage::fragment) log += attach(program_, GL_VERTEX_SHADER, read_file(folder / "fullscreen.vert"));
  glLinkProgram(program_);
  GLint linked = 0;
  glGetProgramiv(program_, GL_LINK_STATUS, &linked);
  if (linked == 0) throw UserError("the OpenGL driver cannot compile the shaders in " + folder.string() + ": " + log);
  glGenVertexArrays(1, &vertices_);
}

Shader::~Shader() {
  glDeleteVertexArrays(1, &vertices_);
  glDeleteProgram(program_);
}

void Shader::fill(const Texture& target, int width, int first_row, int end_row) const {
  if (stage_ == Stage::compute) return dispatch(target, width, first_row, end_row);
  const DrawInto into(target);
  glViewport(0, first_row, width, end_row - first_row);
  glDisable(GL_BLEND);
  glDisable(GL_SCISSOR_TEST);
  glBindVertexArray(vertices_);
  glDrawArrays(GL_TRIANGLES, 0, 3);
}

}  // namespace warpstep::gl
