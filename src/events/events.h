#pragma once

#include "laisee/v1/events.pb.h"
#include "store/jobs.h"

namespace laisee::api {
class Registry;
}

// The event log. Events commit unnumbered, with the change that caused them, and a job then numbers
// the committed ones. So a cursor over the numbers never skips one, though commits finish in any order.
namespace laisee::events {

// Fills in the event's id, type and time.
void emit(store::Txn& txn, AppId app, std::string_view type, v1::Event& event);

// An app's events are numbered from 1 without gaps.
struct Head {
  AppId app;
  std::int64_t last_number;
  std::int64_t pruned_through;
};
BOOST_DESCRIBE_STRUCT(Head, (), (app, last_number, pruned_through))
inline const store::Table<Head> heads{"event_heads", {.locked = true}};

Head head_of(store::RowSource& source, AppId app);

// Up to `limit` events, the first of which is number `after` + 1. That one must not be pruned.
std::vector<v1::Event> read(store::Reader& reader, AppId app, std::int64_t after, int limit);

// Drops a bounded piece of the events that were numbered before `before`, none past number `through`.
// Returns how many went.
std::int64_t prune(store::Store& store, AppId app, Instant before, std::int64_t through);

store::Tables tables();
store::Job numbering_job(store::Store& store);
void serve(api::Registry& registry);

}  // namespace laisee::events
