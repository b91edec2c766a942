// Reads a new version of a buffer, which shares with the one before it the pages that have not changed.
#pragma once

#include <functional>

#include "core/model/contents.h"

namespace warpstep::recorder {

/// Returns how many of the bytes it could read.
using PageReader = std::function<std::size_t(std::uint64_t offset, std::span<std::uint8_t> out)>;

struct PagesRead {
  Contents contents;              ///< It ends where reading failed, and has no mask yet.
  std::uint64_t fresh_bytes = 0;  ///< In the pages that are not shared.
};

/// `before` may be null. A page that it has is not read where `may_differ` says false.
PagesRead read_pages(std::uint64_t size, const PageReader& read, const Contents* before,
                     const std::vector<bool>& may_differ = {});

}  // namespace warpstep::recorder
