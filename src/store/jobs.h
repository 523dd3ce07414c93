#pragma once

#include "store/store.h"

namespace laisee::store {

// Background work that resumes by itself: what is left to do is in the feature's rows, never in
// memory, and any node may do it.
struct Job {
  std::string name;
  // Does a bounded piece, and says whether more is waiting. An exception is logged, and it is tried again.
  std::function<bool()> advance;
  // How often to look for work.
  Millis period;
  // A commit on this node that changes one of these ends the wait early...
  Tables wake_on{};
  // ...though not before this long, so that work gathers.
  Millis rest{0};
};

// Runs a job on a thread of its own until it is destroyed.
class Worker {
 public:
  Worker(Store& store, Job job);

  void wake();
  // Without waiting for the piece under way.
  void ask_to_stop() { thread_.request_stop(); }

 private:
  void work(const std::stop_token& stop);

  Job job_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  bool woken_ = false;
  std::vector<std::shared_ptr<void>> subscriptions_;
  std::jthread thread_;
};

// Keeps a cache fresh on the node that changes it: `refresh` runs after each commit to the table, and
// that commit's answers wait for it, though for a second at most. It lasts while the result is kept.
[[nodiscard]] std::shared_ptr<void> refresh_on_change(Store& store, const Schema& table, std::function<void()> refresh);

using Jobs = std::vector<Job>;

// A job's `advance` that reads what is to do next, and does it, until there is nothing.
std::function<bool()> taking_steps(Store& store, std::function<std::vector<Step>(Reader&)> next_steps);

}  // namespace laisee::store
