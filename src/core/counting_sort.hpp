#pragma once

#include <numeric>

#include "core/buffer.hpp"
#include "core/types.hpp"

namespace krein {

/// Calls `put(item, place)` with each item's place in a stable sort by `key_of(item)`, which is below `keys`. Returns
/// where each key's items start, and then their total.
template <class KeyOf, class Put>
Buffer<Index> counting_sort(Index keys, Index items, const KeyOf& key_of, const Put& put) {
  Buffer<Index> starts(keys + 1, 0);
  for (Index item = 0; item < items; ++item) ++starts[key_of(item)];
  std::inclusive_scan(starts.begin(), starts.end(), starts.begin());
  for (Index item = items - 1; item >= 0; --item) put(item, --starts[key_of(item)]);
  return starts;
}

}  // namespace krein
