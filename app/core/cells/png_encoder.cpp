#include "core/cells/png_encoder.h"

#ifdef __EMSCRIPTEN__
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STBI_WRITE_NO_STDIO
#include <stb_image_write.h>
#else
#include <png.h>
#endif

#include "core/base/files.h"

namespace warpstep {

std::string encode_png(std::span<const std::uint32_t> pixels, std::uint32_t width) {
  const auto height = static_cast<std::uint32_t>(pixels.size() / width);
  std::string bytes;
#ifdef __EMSCRIPTEN__
  const auto take = [](void* into, void* data, int size) {
    static_cast<std::string*>(into)->append(static_cast<const char*>(data), size);
  };
  if (stbi_write_png_to_func(take, &bytes, static_cast<int>(width), static_cast<int>(height), 4, pixels.data(), 0) == 0)
    throw UserError("there is not enough memory to make the PNG");
#else
  png_image image{.version = PNG_IMAGE_VERSION, .width = width, .height = height, .format = PNG_FORMAT_RGBA};
  png_alloc_size_t length = PNG_IMAGE_PNG_SIZE_MAX(image);
  bytes.resize(length);
  if (png_image_write_to_memory(&image, bytes.data(), &length, 0, pixels.data(), 0, nullptr) == 0)
    throw UserError(std::string("cannot make the PNG: ") + image.message);
  bytes.resize(length);
#endif
  return bytes;
}

}  // namespace warpstep
