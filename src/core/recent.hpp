#pragma once

#include <algorithm>
#include <map>

#include "core/types.hpp"

namespace krein {

/// Keeps the values that were used last, for things that cost much more to make than a pass over all that are kept.
template <class Key, class Value>
class Recent {
 public:
  explicit Recent(Index capacity) : capacity_(capacity) {}

  /// Calls `make()` unless the key's value is kept. Valid until the next call.
  template <class Make>
  Value& get(const Key& key, const Make& make) {
    auto found = entries_.find(key);
    if (found == entries_.end()) {
      if (std::ssize(entries_) == capacity_)
        entries_.erase(std::ranges::min_element(entries_, {}, [](const auto& entry) { return entry.second.used; }));
      found = entries_.emplace(key, Entry{make()}).first;
    }
    found->second.used = ++uses_;
    return found->second.value;
  }

 private:
  struct Entry {
    Value value;
    Index used = 0;
  };

  Index capacity_;
  Index uses_ = 0;
  std::map<Key, Entry> entries_;
};

}  // namespace krein
