// Saves what was drawn.
#pragma once

#include <filesystem>

namespace warpstep::gl {

/// Reads the bound framebuffer. Throws UserError.
void save_screenshot(const std::filesystem::path& file, int width, int height);

}  // namespace warpstep::gl
