#include "core/random.h"

#include <sodium.h>

#include <random>

namespace laisee {

Random::result_type Random::operator()() {
  if (used_ == buffer_.size()) refill();
  return buffer_[used_++];
}

void Random::refill() {
  if (seed_) {
    const std::array<std::uint64_t, randombytes_SEEDBYTES / 8> key{*seed_, refills_++};
    randombytes_buf_deterministic(buffer_.data(), sizeof buffer_, reinterpret_cast<const unsigned char*>(key.data()));
  } else {
    randombytes_buf(buffer_.data(), sizeof buffer_);
  }
  used_ = 0;
}

std::int64_t Random::between(std::int64_t low, std::int64_t high) {
  return std::uniform_int_distribution<std::int64_t>(low, high)(*this);
}

Bytes Random::bytes(std::size_t count) {
  Bytes bytes;
  while (bytes.size() < count) {
    const result_type word = (*this)();
    bytes.append(reinterpret_cast<const char*>(&word), std::min(sizeof word, count - bytes.size()));
  }
  return bytes;
}

Random& system_random() {
  thread_local Random random;
  return random;
}

}  // namespace laisee
