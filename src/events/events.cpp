#include "events/events.h"

#include "api/messages.h"
#include "events/alerts.h"

namespace laisee::events {
namespace {

using namespace std::chrono_literals;

// One batch's events for one app. They stay here, so that numbering them moves nothing large.
struct Bodies {
  Id batch;
  AppId app;
  // A v1::EventList.
  Bytes events;
};
BOOST_DESCRIBE_STRUCT(Bodies, (), (batch, app, events))
const store::Table<Bodies> bodies{"event_batches", {.key_size = 2, .stage = store::Stage::third, .bulky = true}};

struct Unnumbered {
  Id batch;
  AppId app;
  std::int64_t event_count;
};
BOOST_DESCRIBE_STRUCT(Unnumbered, (), (batch, app, event_count))
const store::Table<Unnumbered> unnumbered{"unnumbered_events", {.key_size = 2, .stage = store::Stage::second}};

struct Numbered {
  AppId app;
  std::int64_t first_number;
  std::int64_t event_count;
  Instant numbered_at;
  Id batch;
};
BOOST_DESCRIBE_STRUCT(Numbered, (), (app, first_number, event_count, numbered_at, batch))
const store::Table<Numbered> numbered{"events", {.key_size = 2, .stage = store::Stage::second}};

constexpr int kRowsAtOnce = 64;

store::Step number(const std::vector<std::pair<Id, AppId>>& waiting) {
  return {[&waiting](store::Wants& wants) {
            for (const auto& [batch, app] : waiting) {
              wants.add(heads, {app});
              wants.add(unnumbered, {batch, app});
            }
          },
          [&waiting](store::Txn& txn) -> Status {
            for (const auto& [batch, app] : waiting) {
              const Unnumbered* row = txn.find(unnumbered, {batch, app});
              if (row == nullptr) continue;
              Head head = head_of(txn, app);
              txn.insert(numbered, {app, head.last_number + 1, row->event_count, txn.now(), batch});
              head.last_number += row->event_count;
              txn.put(heads, head);
              txn.erase(unnumbered, {batch, app});
            }
            return {};
          },
          waiting.size()};
}

}  // namespace

void emit(store::Txn& txn, AppId app, std::string_view type, v1::Event& event) {
  event.set_event_id(format_id("evt_", txn.new_id()));
  event.set_event_type(std::string(type));
  event.set_created_at_ms(epoch_ms(txn.now()));

  Bodies& row = txn.journal(bodies, {txn.batch_id(), app}, {txn.batch_id(), app, {}});
  txn.on_undo([&row, size = row.events.size()] { row.events.resize(size); });
  Unnumbered& waiting = txn.journal(unnumbered, {txn.batch_id(), app}, {txn.batch_id(), app, 0});
  txn.on_undo([&waiting] { --waiting.event_count; });
  // Serialised lists, one after another, read as one list.
  thread_local v1::EventList one;
  one.mutable_events()->UnsafeArenaAddAllocated(&event);
  one.AppendToString(&row.events);
  std::ignore = one.mutable_events()->UnsafeArenaReleaseLast();
  ++waiting.event_count;
}

Head head_of(store::RowSource& source, AppId app) {
  const Head* head = source.find(heads, {app});
  return head != nullptr ? *head : Head{app, 0, 0};
}

std::vector<v1::Event> read(store::Reader& reader, AppId app, std::int64_t after, int limit) {
  const std::int64_t start = reader.number(
      {"SELECT first_number FROM events WHERE app = ? AND first_number <= ? ORDER BY first_number DESC LIMIT 1",
       {app, after + 1}});
  std::vector<v1::Event> found;
  reader.each({"SELECT n.first_number, (SELECT b.events FROM event_batches b WHERE b.batch = n.batch AND b.app = "
               "n.app) FROM events n WHERE n.app = ? AND n.first_number BETWEEN ? AND ? ORDER BY n.first_number",
               {app, start, after + limit}},
              [&](store::Values row) {
                auto list = api::unpack<v1::EventList>(row[1].as<std::string>());
                std::int64_t event_number = row[0].number;
                for (v1::Event& event : *list.mutable_events()) {
                  if (event_number > after && event_number <= after + limit) found.push_back(std::move(event));
                  ++event_number;
                }
              });
  return found;
}

std::int64_t prune(store::Store& store, AppId app, Instant before, std::int64_t through) {
  const auto firsts = store.read([&](store::Reader& reader) {
    std::vector<std::int64_t> old;
    bool prunable = true;
    reader.each(
        {"SELECT first_number, event_count, numbered_at FROM events WHERE app = ? ORDER BY first_number LIMIT ?",
         {app, kRowsAtOnce}},
        [&](store::Values row) {
          prunable = prunable && row[0].number + row[1].number - 1 <= through && row[2].as<Instant>() < before;
          if (prunable) old.push_back(row[0].number);
        });
    return old;
  });
  if (firsts.empty()) return 0;
  std::int64_t dropped = 0;
  store.perform({[&](store::Wants& wants) {
                   wants.add(heads, {app});
                   for (const std::int64_t first : firsts) {
                     if (const Numbered* row = wants.find(numbered, {app, first})) wants.add(bodies, {row->batch, app});
                   }
                 },
                 [&](store::Txn& txn) -> Status {
                   Head head = head_of(txn, app);
                   dropped = 0;
                   for (const std::int64_t first : firsts) {
                     const Numbered* row = txn.find(numbered, {app, first});
                     if (row == nullptr) continue;
                     dropped += row->event_count;
                     head.pruned_through = first + row->event_count - 1;
                     txn.erase(bodies, {row->batch, app});
                     txn.erase(numbered, {app, first});
                   }
                   txn.put(heads, head);
                   return {};
                 },
                 firsts.size()});
  return dropped;
}

store::Tables tables() { return {&heads, &bodies, &unnumbered, &numbered, &alerts}; }

store::Job numbering_job(store::Store& store) {
  const auto advance = [&store] {
    const auto waiting = store.read([](store::Reader& reader) {
      std::vector<std::pair<Id, AppId>> keys;
      reader.each({"SELECT batch, app FROM unnumbered_events ORDER BY batch LIMIT ?", {kRowsAtOnce}},
                  [&](store::Values row) { keys.emplace_back(row[0].as<Id>(), row[1].as<AppId>()); });
      return keys;
    });
    if (!waiting.empty()) store.perform(number(waiting));
    return waiting.size() == kRowsAtOnce;
  };
  return {"number_events", advance, 500ms, {&unnumbered}, 25ms};
}

}  // namespace laisee::events
