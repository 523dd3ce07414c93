#include "api/read_pool.h"

namespace laisee::api {
namespace {

constexpr std::chrono::seconds kPatience{5};
constexpr std::size_t kSharingMax = 32;

}  // namespace

void answer_exception(Call& call, const std::exception& error) {
  if (!call.respond) return;
  const auto* database = dynamic_cast<const store::DatabaseError*>(&error);
  const bool passing = database != nullptr && database->kind != store::DatabaseError::Kind::rejected;
  call.answer(passing ? unavailable(error.what()) : internal_error(error.what()));
}

ReadPool::ReadPool(store::Store& store, std::size_t threads, std::size_t waiting_max)
    : store_(store), waiting_max_(waiting_max) {
  while (threads_.size() < threads) {
    threads_.emplace_back([this] {
      pthread_setname_np(pthread_self(), "reader");
      for (std::vector<Task> tasks; !(tasks = take()).empty(); tasks.clear()) serve(tasks);
    });
  }
}

void ReadPool::stop() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_all();
  threads_.clear();
}

void ReadPool::push(Task task) {
  if (store_.stalled()) return task.call->answer(unavailable("the database is away"));
  task.deadline = Steady::now() + kPatience;
  std::unique_lock lock(mutex_);
  if (waiting_.size() >= waiting_max_ || stopping_) {
    lock.unlock();
    return task.call->answer(unavailable("too many reads are waiting"));
  }
  waiting_.push_back(std::move(task));
  lock.unlock();
  wake_.notify_one();
}

std::vector<ReadPool::Task> ReadPool::take() {
  std::unique_lock lock(mutex_);
  wake_.wait(lock, [this] { return stopping_ || !waiting_.empty(); });
  std::vector<Task> tasks;
  for (; !waiting_.empty() && tasks.size() < kSharingMax; waiting_.pop_front()) {
    if (!tasks.empty() && !(tasks.front().is_quick && waiting_.front().is_quick)) break;
    tasks.push_back(std::move(waiting_.front()));
  }
  return tasks;
}

// An exception costs only the task that it came from its answer.
void ReadPool::serve(std::span<Task> tasks) {
  while (!tasks.empty()) {
    try {
      if (Steady::now() > tasks.front().deadline) {
        tasks.front().call->answer(unavailable("the read waited too long"));
      } else if (tasks.front().work) {
        tasks.front().work();
      } else {
        store_.read([&](store::Reader& reader) {
          if (tasks.front().is_quick) reader.expect_lookups(tasks.size() > 1);
          for (; !tasks.empty(); tasks = tasks.subspan(1)) tasks.front().call->answer(tasks.front().read(reader));
          return true;
        });
      }
    } catch (const std::exception& error) {
      if (!tasks.empty()) answer_exception(*tasks.front().call, error);
    }
    if (!tasks.empty()) tasks = tasks.subspan(1);
  }
}

}  // namespace laisee::api
