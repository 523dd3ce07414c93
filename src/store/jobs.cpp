#include "store/jobs.h"

#include "core/log.h"
#include "core/metrics.h"

namespace laisee::store {

namespace {

// The read is on a thread of its own, so that a database that hangs cannot hang the executor.
class Refresher {
 public:
  Refresher(Store& store, const Schema& table, std::function<void()> refresh)
      : refresh_(std::move(refresh)),
        worker_(store, {"refresh_" + table.name, [this] { return advance(); }, std::chrono::seconds{1}}),
        subscription_(store.on_change(table, [this] { ask_and_wait(); })) {}

 private:
  bool advance() {
    std::unique_lock lock(mutex_);
    const std::int64_t asked = asked_;
    if (asked == done_) return false;
    lock.unlock();
    refresh_();
    lock.lock();
    done_ = asked;
    refreshed_.notify_all();
    return true;
  }

  void ask_and_wait() {
    std::unique_lock lock(mutex_);
    ++asked_;
    worker_.wake();
    refreshed_.wait_for(lock, std::chrono::seconds{1}, [&] { return done_ == asked_; });
  }

  std::function<void()> refresh_;
  std::mutex mutex_;
  std::condition_variable refreshed_;
  std::int64_t asked_ = 0;
  std::int64_t done_ = 0;
  Worker worker_;
  std::shared_ptr<void> subscription_;
};

}  // namespace

std::shared_ptr<void> refresh_on_change(Store& store, const Schema& table, std::function<void()> refresh) {
  return std::make_shared<Refresher>(store, table, std::move(refresh));
}

Worker::Worker(Store& store, Job job) : job_(std::move(job)) {
  for (const Schema* table : job_.wake_on) subscriptions_.push_back(store.on_change(*table, [this] { wake(); }));
  thread_ = std::jthread([this](const std::stop_token& stop) { work(stop); });
}

void Worker::wake() {
  const std::lock_guard lock(mutex_);
  if (!std::exchange(woken_, true)) changed_.notify_one();
}

void Worker::work(const std::stop_token& stop) {
  auto& failures =
      metrics::counters("laisee_job_failures_total", "Rounds of background work that failed").Add({{"job", job_.name}});
  std::string last_failure;
  while (!stop.stop_requested()) {
    try {
      const bool more = job_.advance();
      last_failure.clear();
      if (more) continue;
    } catch (const std::exception& error) {
      if (stop.stop_requested()) return;
      failures.Increment();
      if (std::exchange(last_failure, error.what()) != error.what()) {
        log::warn("background work failed, and will be tried again", {{"job", job_.name}, {"cause", error.what()}});
      }
    }
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, stop, job_.rest, [] { return false; });
    changed_.wait_for(lock, stop, job_.period - job_.rest, [&] { return woken_; });
    woken_ = false;
  }
}

std::function<bool()> taking_steps(Store& store, std::function<std::vector<Step>(Reader&)> next_steps) {
  return [&store, plan = std::move(next_steps)] { return !store.perform_all(store.read(plan)).empty(); };
}

}  // namespace laisee::store
