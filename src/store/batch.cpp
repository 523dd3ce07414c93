#include "store/batch.h"

#include <algorithm>
#include <numeric>

#include "store/receipts.h"

namespace laisee::store {
namespace {

class Batch {
 public:
  Batch(Connection& connection, std::span<const CommandPtr> commands)
      : connection_(connection), commands_(commands), receipt_keys_(commands.size()) {
    result_.outcomes.resize(commands.size());
  }

  BatchResult run(Surroundings& surroundings) {
    about_now_ = std::chrono::floor<Millis>(surroundings.clock() + surroundings.clock_offset);
    connection_.begin();
    load_dependent_rows();
    want_receipts();
    set_.queue_loads(connection_, Stage::last);
    PreciseInstant server_time{};
    if (surroundings.use_server_clock) connection_.read_clock(server_time);
    connection_.flush();
    const PreciseInstant local_time = surroundings.clock();
    const PreciseInstant now = server_time == PreciseInstant{} ? local_time : server_time;
    surroundings.clock_offset = now - local_time;
    load_answers();

    Txn txn(set_, now, surroundings.last_ids, surroundings.random, surroundings.keys);
    for (std::size_t i = 0; i < commands_.size(); ++i) {
      if (!result_.outcomes[i]) result_.outcomes[i] = run_command(i, txn);
    }
    result_.changed = set_.queue_writes(connection_);
    const auto succeeded = [](const std::optional<Status>& outcome) { return outcome && *outcome; };
    if (result_.changed.empty() && std::ranges::any_of(result_.outcomes, succeeded)) connection_.await_standby();
    connection_.flush();
    return std::move(result_);
  }

 private:
  // Loads stage by stage for as long as some command's keys depend on rows that are not here yet.
  void load_dependent_rows() {
    std::vector<std::size_t> asking(commands_.size());
    std::iota(asking.begin(), asking.end(), 0);
    while (true) {
      Stage earliest = Stage::last;
      std::erase_if(asking, [&](std::size_t i) {
        const std::optional<Stage> awaited = ask(i);
        earliest = std::min(earliest, awaited.value_or(earliest));
        return !awaited;
      });
      if (asking.empty()) return;
      set_.queue_loads(connection_, earliest);
      connection_.flush();
    }
  }

  std::optional<Stage> ask(std::size_t i) {
    try {
      Wants wants(set_, about_now_);
      commands_[i]->want(wants);
      return wants.awaited();
    } catch (const std::exception& error) {
      result_.outcomes[i] = internal_error(error.what());
      return std::nullopt;
    }
  }

  // Receipts are read after every lock is held. Read earlier, they could miss the commit of the very
  // command that a retry on this node is waiting behind.
  void want_receipts() {
    Wants wants(set_, about_now_);
    for (std::size_t i = 0; i < commands_.size(); ++i) {
      const auto& given = commands_[i]->idempotency;
      if (!given) continue;
      const Receipt& key = receipt_keys_[i] = receipt_for(given->app, given->owner, given->command_id);
      wants.add(receipts, {key.app, key.command_high, key.command_low, key.owner});
    }
  }

  // Only a batch with a repeat in it pays for this round trip.
  void load_answers() {
    Wants wants(set_, about_now_);
    for (std::size_t i = 0; i < commands_.size(); ++i) {
      if (!commands_[i]->idempotency) continue;
      const Receipt& key = receipt_keys_[i];
      const Receipt* receipt = wants.find(receipts, {key.app, key.command_high, key.command_low, key.owner});
      if (receipt != nullptr) wants.add(answers, {receipt->answers_id()});
    }
    set_.queue_loads(connection_, Stage::last);
    connection_.flush();
  }

  std::optional<Status> run_command(std::size_t i, Txn& txn) {
    Command& command = *commands_[i];
    const Id serial = txn.start_command(command.idempotency ? std::string_view(command.idempotency->command_id) : "");
    std::optional<Status> outcome;
    try {
      outcome = command.idempotency ? run_once(command, receipt_keys_[i], command.idempotency->fingerprint, txn, serial)
                                    : command.run(txn);
    } catch (const NotLoaded& missing) {
      // The first has no batch-mate to blame.
      if (i == 0) outcome = internal_error(missing.what());
    } catch (const std::exception& error) {
      outcome = internal_error(error.what());
    }
    if (!outcome || !*outcome) txn.undo_command();
    return outcome;
  }

  Connection& connection_;
  std::span<const CommandPtr> commands_;
  std::vector<Receipt> receipt_keys_;
  Instant about_now_;
  WorkingSet set_;
  BatchResult result_;
};

}  // namespace

BatchResult run_batch(Connection& connection, std::span<const CommandPtr> commands, Surroundings& surroundings) {
  return Batch(connection, commands).run(surroundings);
}

}  // namespace laisee::store
