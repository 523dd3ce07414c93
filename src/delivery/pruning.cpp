#include "api/messages.h"
#include "delivery/delivery.h"
#include "delivery/sender.h"
#include "events/alerts.h"
#include "events/events.h"

namespace laisee::delivery {
namespace {

constexpr std::chrono::days kDeliveredKept{7};
constexpr std::chrono::days kUndeliveredKept{30};

// The number up to which every destination of the app has had its events.
std::int64_t delivered_through(store::Reader& reader, AppId app) {
  std::int64_t through = INT64_MAX;
  for (const Destination* destination : reader.range(destinations, {app})) {
    if (!takes_events(api::unpack<v1::Destination>(destination->settings))) continue;
    through = std::min(through, reader.find(progress, {destination->id})->last_number);
  }
  return through;
}

class Pruner {
 public:
  explicit Pruner(store::Store& store) : store_(store) {}

  bool advance() {
    bool more = prune_failures();
    for (const events::Head& head :
         store_.read([](store::Reader& reader) { return reader.select(events::heads, {""}); })) {
      const std::int64_t through =
          store_.read([&](store::Reader& reader) { return delivered_through(reader, head.app); });
      if (events::prune(store_, head.app, store_.now() - kDeliveredKept, through) > 0) {
        more = true;
      } else if (events::prune(store_, head.app, store_.now() - kUndeliveredKept, INT64_MAX) > 0) {
        more = true;
        alert(head.app);
      }
    }
    return more;
  }

 private:
  bool prune_failures() {
    std::set<AppId> apps;
    const std::vector<Failure> old = store_.read([&](store::Reader& reader) {
      auto found = reader.select(failures, {"WHERE created_at < ? LIMIT 200", {reader.now() - kUndeliveredKept}});
      for (const Destination& destination :
           found.empty() ? std::vector<Destination>{} : reader.select(destinations, {""})) {
        if (std::ranges::count(found, destination.id, &Failure::destination_id) > 0) apps.insert(destination.app);
      }
      return found;
    });
    if (old.empty()) return false;
    store_.perform({[&](store::Wants& wants) {
                      for (const Failure& failure : old)
                        wants.add(failures, {failure.destination_id, failure.event_id});
                    },
                    [&](store::Txn& txn) -> Status {
                      for (const Failure& failure : old)
                        txn.erase(failures, {failure.destination_id, failure.event_id});
                      return {};
                    },
                    old.size()});
    for (const AppId app : apps) alert(app);
    return true;
  }

  // Once a day is enough to say so.
  void alert(AppId app) {
    if (store_.now() < alerted_at_[app] + std::chrono::days{1}) return;
    store_.perform({[](store::Wants&) {},
                    [&](store::Txn& txn) -> Status {
                      events::raise_alert(txn, app, "events_dropped", "",
                                          "events that a destination had not taken in 30 days were dropped");
                      return {};
                    }});
    alerted_at_[app] = store_.now();
  }

  store::Store& store_;
  std::map<AppId, Instant> alerted_at_;
};

}  // namespace

store::Job pruning_job(store::Store& store) {
  return {"prune_events", [pruner = std::make_shared<Pruner>(store)] { return pruner->advance(); },
          std::chrono::minutes{1}};
}

}  // namespace laisee::delivery
