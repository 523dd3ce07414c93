#include "store/jobs.h"

#include "core/log.h"
#include "core/metrics.h"

namespace laisee::store {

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

}  // namespace laisee::store
