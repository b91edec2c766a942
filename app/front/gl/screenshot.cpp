// Saves what was drawn.
#include <glad/glad.h>
#include <png.h>

#include "core/base/files.h"
#include "core/model/contents.h"
#include "front/gl/context.h"

namespace warpstep::gl {

void save_screenshot(const std::filesystem::path& file, int width, int height) {
  png_image image{.version = PNG_IMAGE_VERSION,
                  .width = static_cast<png_uint_32>(width),
                  .height = static_cast<png_uint_32>(height),
                  .format = PNG_FORMAT_RGB};
  Bytes pixels(std::size_t{3} * width * height);
  glPixelStorei(GL_PACK_ALIGNMENT, 1);
  glReadPixels(0, 0, width, height, GL_RGB, GL_UNSIGNED_BYTE, pixels.data());
  // OpenGL's rows run upwards, which a negative stride says.
  if (png_image_write_to_file(&image, file.c_str(), 0, pixels.data(), -3 * width, nullptr) == 0) {
    throw UserError("cannot write " + file.string() + ": " + image.message);
  }
}

}  // namespace warpstep::gl
