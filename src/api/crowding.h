#pragma once

#include <atomic>

#include "core/types.h"

namespace laisee::api {

// Counts a player's call as under way for as long as it lives.
class InFlight {
 public:
  InFlight() = default;
  InFlight(const InFlight&) = delete;
  ~InFlight();

  // Counts once, however often it is called.
  void start(AppId app, UserId user);
  // Whether the player had so many under way already that this one should wait behind everyone else's.
  [[nodiscard]] bool is_crowding() const { return crowding_; }

 private:
  std::atomic<int>* count_ = nullptr;
  bool crowding_ = false;
};

}  // namespace laisee::api
