#pragma once

#include "store/command.h"

namespace laisee::store {

// What a batch needs from outside.
struct Surroundings {
  const Keyring& keys;
  Random random;
  Clock clock;
  // Whether a database server's time overrules `clock`.
  bool use_server_clock = true;
  LastIds last_ids{};
  // How far the last batch's time was ahead of `clock`.
  std::chrono::microseconds clock_offset{};
};

struct BatchResult {
  // One for each command; nothing for one that must lead the next batch.
  std::vector<std::optional<Status>> outcomes;
  Tables changed;
};

// Begins a transaction, locks and loads what the commands want, runs them in order, and writes what
// changed. The caller commits, or rolls back if this throws.
BatchResult run_batch(Connection& connection, std::span<const CommandPtr> commands, Surroundings& surroundings);

}  // namespace laisee::store
