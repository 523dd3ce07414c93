#pragma once

#include <stdexcept>
#include <string>

namespace laisee {

// An assertion that stays on in release builds. It throws, so the command that broke it is undone
// and the server goes on.
inline void ensure(bool holds, const char* invariant) {
  if (!holds) [[unlikely]] {
    throw std::logic_error(std::string("broken invariant: ") + invariant);
  }
}

}  // namespace laisee
