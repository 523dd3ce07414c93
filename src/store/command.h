#pragma once

#include "core/refusal.h"
#include "store/txn.h"

namespace laisee::store {

// What makes a command safe to repeat.
struct Idempotency {
  AppId app;
  // The player whose ids these are, or 0 for the app's own.
  UserId owner;
  std::string command_id;
  // A digest of the payload.
  std::int64_t fingerprint;
};

// A unit of work for the executor. `want` and `run` may each be called many times, and must not
// change anything but the Txn and the command's own answer.
class Command {
 public:
  virtual ~Command() = default;

  virtual void want(Wants& wants) = 0;
  // After a refusal or an exception, all that it wrote is undone.
  virtual Status run(Txn& txn) = 0;
  // Called once, after the commit is durable or the command is given up. Must be quick.
  virtual void finish(Status outcome) = 0;

  // With `idempotency`, the answer of the first success is stored, and repeats get it back.
  // One that gives none leaves no receipt.
  [[nodiscard]] virtual std::optional<std::string> save_answer() const { return std::nullopt; }
  virtual void restore_answer(const std::string& /*saved*/) {}

  std::optional<Idempotency> idempotency;
  // Whether running it again after an unknown commit is harmless even without `idempotency`.
  bool repeatable = false;
  // About how many rows it writes.
  std::size_t weight = 1;
  // It does not start after this.
  Steady::time_point deadline;
};

using CommandPtr = std::shared_ptr<Command>;

}  // namespace laisee::store
