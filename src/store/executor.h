#pragma once

#include <array>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "store/batch.h"
#include "store/database.h"
#include "store/sequel.h"

namespace laisee::store {

// Each has a queue of its own, and every batch takes from all three.
enum class Priority {
  request,
  // From a player who has many under way already.
  crowding,
  background,
};

// The one thread that writes. It takes all the commands that are waiting, runs them as one
// transaction, and finishes them once that is durable.
class Executor {
 public:
  // `on_commit` is told which tables changed, before the commands finish.
  Executor(Database& database, Surroundings surroundings, std::function<void(const Tables&)> on_commit);
  ~Executor() { stop(); }

  // Finishes what is queued, and refuses what comes later.
  void stop();

  // Thread-safe. The command's `finish` is always called: at once, if there is no room for it.
  void submit(CommandPtr command, Priority priority);

  // Whether the database answered when it was last tried, which is at most a second ago.
  [[nodiscard]] bool healthy() const { return healthy_; }
  // Whether it is away and slow to say so, so that nothing should wait for it.
  [[nodiscard]] bool stalled() const { return stalled_; }
  // How far the database's clock is ahead of ours.
  [[nodiscard]] std::chrono::microseconds clock_offset() const { return clock_offset_; }

 private:
  using Commands = std::vector<CommandPtr>;

  void serve();
  [[nodiscard]] std::size_t queued() const;
  std::optional<Commands> take_batch();
  void settle(Commands batch);
  void commit(Commands& batch);
  void answer(Commands& batch, BatchResult& result, Steady::time_point started);
  void recover(const DatabaseError& error);
  void note_health(const DatabaseError* outage, Steady::duration took);

  Database& database_;
  Surroundings surroundings_;
  std::function<void(const Tables&)> on_commit_;
  std::unique_ptr<Connection> connection_;
  Commands deferred_;
  bool committing_ = false;
  std::string outage_cause_;

  std::mutex mutex_;
  std::condition_variable wake_;
  std::array<std::deque<CommandPtr>, 3> queues_;
  bool stopping_ = false;

  std::atomic<bool> healthy_ = true;
  std::atomic<bool> stalled_ = false;
  std::atomic<std::chrono::microseconds> clock_offset_{};
  Sequel sequel_;
  std::thread thread_;
};

}  // namespace laisee::store
