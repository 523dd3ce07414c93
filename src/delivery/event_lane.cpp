#include <ranges>

#include "api/messages.h"
#include "delivery/lane.h"
#include "events/events.h"

namespace laisee::delivery {
namespace {

using namespace std::chrono_literals;

constexpr int kEventsAtOnce = 500;
constexpr int kRetriesAtOnce = 100;
// With no more than this waiting, events go one at a time, and so in order.
constexpr std::size_t kInOrderMax = 32;
// Progress is recorded this often, which bounds what a crash sends twice.
constexpr auto kRoundMax = 1s;
constexpr int kStreakOfAnOutage = 3;
constexpr auto kHurryAtMostEvery = 10min;

// An event that fails becomes a row of its own, and the cursor moves on. So one bad event holds up no
// other, while a dead receiver, being only probed, leaves its backlog in the log.
class EventLane final : public Lane {
 public:
  using Lane::Lane;

 private:
  struct Round {
    // The events to try: first those that failed before.
    std::vector<v1::Event> events;
    // For each, its number in the log, or 0 if it failed before.
    std::vector<std::int64_t> numbers;
    std::int64_t start = 0;
    std::int64_t read_through = 0;
    bool more = false;
  };

  bool advance() override {
    const std::optional<Round> round = store_.read([&](store::Reader& reader) { return plan(reader); });
    if (!round || (round->events.empty() && round->read_through == round->start)) return false;

    const std::span<const v1::Event> events = round->events;
    std::vector<Outcome> outcomes;
    const auto deadline = Steady::now() + kRoundMax;
    while (outcomes.size() < events.size() && may_send() && Steady::now() < deadline) {
      const bool was_down = failure_streak() >= kStreakOfAnOutage;
      const std::size_t count = events.size() <= kInOrderMax ? 1 : window(events.size() - outcomes.size());
      std::ranges::move(send(events.subspan(outcomes.size(), count)), std::back_inserter(outcomes));
      if (was_down && failure_streak() == 0 && store_.now() > hurry_before_ + kHurryAtMostEvery)
        hurry_before_ = store_.now();
    }
    record(*round, outcomes);
    return round->more || outcomes.size() < events.size();
  }

  std::optional<Round> plan(store::Reader& reader) {
    const Destination* destination = refresh(reader);
    const Progress* position = destination != nullptr ? reader.find(progress, {id_}) : nullptr;
    if (position == nullptr) return std::nullopt;
    Round round{.start = position->last_number, .read_through = position->last_number};
    for (const Failure& failure : failures_to_try(reader, *destination)) {
      round.events.push_back(api::unpack<v1::Event>(failure.event));
      round.numbers.push_back(0);
    }
    const events::Head head = events::head_of(reader, app_);
    if (!takes_events(settings()) || head.last_number == round.start) return round;
    round.read_through = std::max(round.start, head.pruned_through);
    for (v1::Event& event :
         events::read(reader, app_, round.read_through, failure_streak() > 0 ? kEventsAtOnce / 10 : kEventsAtOnce)) {
      ++round.read_through;
      if (!takes(settings(), event)) continue;
      round.events.push_back(std::move(event));
      round.numbers.push_back(round.read_through);
    }
    round.more = round.read_through < head.last_number;
    return round;
  }

  // Those that are due; those that an operator replayed; and, after an outage, those still waiting for their turn.
  std::vector<Failure> failures_to_try(store::Reader& reader, const Destination& destination) {
    const auto select = [&](const store::Sql& condition) {
      return reader.select(failures, store::Sql("WHERE destination_id = ? AND", {id_})
                                         .add(condition)
                                         .add("ORDER BY due_at LIMIT ?", {kRetriesAtOnce}));
    };
    std::vector<Failure> found = select({"due_at > 0 AND due_at <= ?", {reader.now()}});
    if (found.empty() && destination.replay_before > replayed_) {
      found = select({"last_attempt_at <= ?", {destination.replay_before}});
      if (found.empty()) replayed_ = destination.replay_before;
    }
    if (found.empty() && hurry_before_ > hurried_) {
      found = select({"due_at > 0 AND last_attempt_at < ?", {hurry_before_}});
      if (found.empty()) hurried_ = hurry_before_;
    }
    return found;
  }

  void record(const Round& round, const std::vector<Outcome>& outcomes) {
    const auto touches_failure = [&](std::size_t i) {
      return round.numbers[i] == 0 || outcomes[i].kind != Outcome::Kind::delivered;
    };
    const auto untried = std::ranges::find_if(round.numbers | std::views::drop(outcomes.size()),
                                              [](std::int64_t number) { return number > 0; });
    const std::int64_t through = untried == round.numbers.end() ? round.read_through : *untried - 1;
    store_.perform({[&](store::Wants& wants) {
                      wants.add(progress, {id_});
                      for (std::size_t i = 0; i < outcomes.size(); ++i) {
                        if (touches_failure(i)) wants.add(failures, {id_, round.events[i].event_id()});
                      }
                    },
                    [&](store::Txn& txn) -> Status {
                      const Progress* position = txn.find(progress, {id_});
                      if (position == nullptr) return {};
                      if (through > position->last_number) txn.put(progress, {id_, through});
                      for (std::size_t i = 0; i < outcomes.size(); ++i) {
                        if (touches_failure(i)) record_try(txn, round.events[i], outcomes[i]);
                      }
                      return {};
                    }});
  }

  void record_try(store::Txn& txn, const v1::Event& event, const Outcome& outcome) const {
    if (outcome.kind == Outcome::Kind::delivered) return txn.erase(failures, {id_, event.event_id()});
    const Failure* stored = txn.find(failures, {id_, event.event_id()});
    Failure failure = stored != nullptr ? *stored
                                        : Failure{.destination_id = id_,
                                                  .event_id = event.event_id(),
                                                  .event = api::pack(event),
                                                  .created_at = txn.now()};
    failure.reason = outcome.reason;
    failure.last_attempt_at = txn.now();
    const auto wait = retry_wait(settings(), ++failure.attempts, outcome);
    failure.due_at = wait && event.event_type() != "test" ? txn.now() + *wait : Instant{};
    txn.put(failures, std::move(failure));
  }

  Instant replayed_{};
  Instant hurry_before_{};
  Instant hurried_{};
};

}  // namespace

std::shared_ptr<void> run_event_lane(store::Store& store, AddressGuard guard, const Destination& destination) {
  return Lane::run(std::make_shared<EventLane>(store, guard, destination.app, destination.id),
                   {&events::heads, &destinations});
}

}  // namespace laisee::delivery
