#pragma once

#include <functional>

#include "core/types.h"

namespace laisee {

// Time comes in from outside, so that tests can step it.
using Clock = std::function<PreciseInstant()>;

inline PreciseInstant system_time() {
  return std::chrono::floor<std::chrono::microseconds>(std::chrono::system_clock::now());
}

// For time-outs, which must not follow the wall clock.
using Steady = std::chrono::steady_clock;

}  // namespace laisee
