#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstddef>
#include <utility>

namespace laisee {

// A cache that forgets its older half when it is full, so it never holds more than `capacity`
// of weight. Not thread-safe.
template <class Key, class Value, class Hash = boost::hash<Key>>
class BoundedMap {
 public:
  explicit BoundedMap(std::size_t capacity) : half_(capacity / 2) {}

  // The pointer lasts until the next `put`.
  Value* find(const Key& key) {
    if (const auto found = young_.find(key); found != young_.end()) return &found->second;
    const auto found = old_.find(key);
    return found == old_.end() ? nullptr : &found->second;
  }

  Value& put(const Key& key, Value value, std::size_t weight = 1) {
    if (young_weight_ + weight > half_) {
      old_.swap(young_);
      young_.clear();
      young_weight_ = 0;
    }
    young_weight_ += weight;
    return young_.insert_or_assign(key, std::move(value)).first->second;
  }

 private:
  std::size_t half_;
  std::size_t young_weight_ = 0;
  boost::unordered_flat_map<Key, Value, Hash> young_;
  boost::unordered_flat_map<Key, Value, Hash> old_;
};

}  // namespace laisee
