#include "store/sequel.h"

#include <utility>

namespace laisee::store {
namespace {

constexpr std::size_t kQueuedMax = 2;

}  // namespace

Sequel::Sequel() : thread_([this](const std::stop_token& stop) { run(stop); }) {}

void Sequel::add(std::move_only_function<void()> work) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return queue_.size() < kQueuedMax; });
  queue_.push_back(std::move(work));
  lock.unlock();
  changed_.notify_all();
}

void Sequel::wait_until_done() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return queue_.empty(); });
}

void Sequel::run(const std::stop_token& stop) {
  pthread_setname_np(pthread_self(), "sequel");
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [this] { return !queue_.empty(); })) {
    auto& work = queue_.front();
    lock.unlock();
    std::exchange(work, nullptr)();
    lock.lock();
    queue_.pop_front();
    changed_.notify_all();
  }
}

}  // namespace laisee::store
