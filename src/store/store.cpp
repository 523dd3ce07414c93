#include "store/store.h"

#include <future>

namespace laisee::store {
namespace {

class StepCommand final : public Command {
 public:
  explicit StepCommand(Step step) : step_(std::move(step)) {
    repeatable = true;
    weight = step_.weight;
  }

  void want(Wants& wants) override { step_.want(wants); }
  Status run(Txn& txn) override { return step_.run(txn); }
  void finish(Status outcome) override { promise.set_value(std::move(outcome)); }

  std::promise<Status> promise;

 private:
  Step step_;
};

}  // namespace

Store::Store(Database& database, const TestControls& controls)
    : database_(database),
      clock_(controls.clock ? controls.clock : system_time),
      executor_(database, {database.keys(), Random(controls.seed), clock_, !controls.clock},
                [this](const Tables& changed) { tell_listeners(changed); }) {}

std::vector<Status> Store::perform_all(std::vector<Step> steps) {
  std::vector<std::future<Status>> futures;
  for (Step& step : steps) {
    auto command = std::make_shared<StepCommand>(std::move(step));
    futures.push_back(command->promise.get_future());
    submit(std::move(command), Priority::background);
  }
  std::vector<Status> outcomes;
  outcomes.reserve(futures.size());
  for (auto& future : futures) outcomes.push_back(future.get());
  for (const Status& outcome : outcomes) {
    if (outcome || outcome.error().code.http_status < kInternal.http_status) continue;
    const bool away = outcome.error().code == kUnavailable;
    throw DatabaseError(away ? DatabaseError::Kind::unavailable : DatabaseError::Kind::rejected, outcome.error().cause);
  }
  return outcomes;
}

std::shared_ptr<void> Store::on_change(const Schema& table, std::function<void()> listener) {
  const std::lock_guard lock(listeners_mutex_);
  return {nullptr, [this, entry = listeners_.emplace(&table, std::move(listener))](void*) {
            const std::lock_guard erasing(listeners_mutex_);
            listeners_.erase(entry);
          }};
}

void Store::tell_listeners(const Tables& changed) {
  const std::lock_guard lock(listeners_mutex_);
  for (const Schema* table : changed) {
    for (auto [entry, end] = listeners_.equal_range(table); entry != end; ++entry) entry->second();
  }
}

}  // namespace laisee::store
