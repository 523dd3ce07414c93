#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <optional>

#include "core/types.h"

namespace laisee {

// Secure random numbers, for one thread. It is a standard UniformRandomBitGenerator.
class Random {
 public:
  using result_type = std::uint64_t;

  // With a seed the numbers repeat, which is for tests only.
  explicit Random(std::optional<std::uint64_t> seed = std::nullopt) : seed_(seed) {}

  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return std::numeric_limits<result_type>::max(); }
  result_type operator()();

  // Uniform, with both ends included.
  std::int64_t between(std::int64_t low, std::int64_t high);
  Bytes bytes(std::size_t count);

 private:
  void refill();

  std::optional<std::uint64_t> seed_;
  std::uint64_t refills_ = 0;
  std::array<result_type, 256> buffer_{};
  std::size_t used_ = buffer_.size();
};

// This thread's generator, for what no test needs to repeat.
Random& system_random();

}  // namespace laisee
