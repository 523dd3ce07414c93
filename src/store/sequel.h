#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

namespace laisee::store {

// Runs what follows each commit, in order, on a thread of its own. Destroying it runs what is left.
class Sequel {
 public:
  Sequel();

  // Waits while earlier ones are behind, so that a slow disk holds the executor back.
  void add(std::move_only_function<void()> work);
  void wait_until_done();

 private:
  void run(const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any changed_;
  // The first is running.
  std::deque<std::move_only_function<void()>> queue_;
  std::jthread thread_;
};

}  // namespace laisee::store
