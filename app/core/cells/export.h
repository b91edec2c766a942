// Saves a buffer's cells as a PNG, CSV or NPY file. Any thread may do it.
#pragma once

#include <functional>

#include "core/base/files.h"
#include "core/cells/colour_scale.h"

namespace warpstep {

enum class FileFormat : std::uint8_t { png, csv, npy };

struct Export {
  std::shared_ptr<const Contents> contents;
  CellGrid volume;       ///< Its values span the colour scale.
  CellGrid cells;        ///< The volume, or a slice of it.
  bool is_flat = false;  ///< A list rather than a matrix, but for a PNG.
  const ColourScale* scale = nullptr;
  FileFormat format = FileFormat::png;
};

/// The lengths of the saved array, outermost first. Of a buffer that was recorded only in part, it has the whole slices
/// or rows of that part. Cells that do not fill their last row are a list.
std::vector<std::uint64_t> exported_shape(const Export& job);

struct Exported {
  std::uint64_t cells = 0;
  std::uint64_t unwritten = 0;  ///< They are transparent in a PNG, empty in a CSV, and NaN or else 0 in an NPY.
  std::uint64_t file_size = 0;
  /// Of a PNG: the bits of the least and greatest value.
  std::optional<std::pair<std::uint64_t, std::uint64_t>> range;
};

/// Gives the file's bytes to `write`, piece by piece. Throws UserError.
Exported encode_cells(const Export& job, const std::function<void(std::string_view)>& sink);
/// The file appears whole or not at all. Throws UserError, naming it and the reason.
Exported export_cells(const Export& job, const std::filesystem::path& file, bool may_replace);

}  // namespace warpstep
