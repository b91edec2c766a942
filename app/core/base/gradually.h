// Work on large arrays that lets other tasks run meanwhile; see share_time.h.
#pragma once

#include <algorithm>
#include <vector>

#include "core/base/share_time.h"

namespace warpstep {

/// Calls `visit(first, count)` for each piece of `size` elements, in order.
void in_pieces(std::size_t size, const auto& visit) {
  constexpr std::size_t piece = std::size_t{1} << 18U;
  for (std::size_t first = 0; first < size; first += piece) {
    if (first != 0) share_time();
    visit(first, std::min(piece, size - first));
  }
}

/// Adds copies of `value` until `items` has this size.
template <class T>
void grow_gradually(std::vector<T>& items, std::size_t size, std::type_identity_t<T> value = {}) {
  if (items.size() >= size) return;
  items.reserve(size);
  in_pieces(size - items.size(),
            [&](std::size_t /*first*/, std::size_t count) { items.resize(items.size() + count, value); });
}

}  // namespace warpstep
