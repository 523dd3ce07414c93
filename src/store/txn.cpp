#include "store/txn.h"

#include <algorithm>
#include <boost/container/static_vector.hpp>
#include <ranges>

#include "core/ensure.h"

namespace laisee::store {

namespace {

constexpr std::chrono::sys_days kEpoch = std::chrono::year{2020} / 1 / 1;

}  // namespace

// Microseconds since 2020, which last until 2091, with 12 bits below them. Two nodes that start a
// batch in the same microsecond collide on a unique key, and one runs its batch again.
Id first_id_at(PreciseInstant time) {
  constexpr std::int64_t kLast = (std::int64_t{1} << 51) - 1;
  return Id{std::clamp<std::int64_t>((time - kEpoch).count(), 0, kLast) << 12};
}

void Wants::await(const Schema& table) { awaited_ = std::min(awaited_.value_or(Stage::last), table.layout.stage); }

const void* Wants::find_row(const Schema& table, Values key) {
  const WorkingSet::Slot& slot = set_.rows(table).want(key);
  if (!slot.loaded) await(table);
  return slot.current.get();
}

void Wants::visit_range(const Schema& table, Values prefix, const Visitor& visit) {
  WorkingSet::Rows& rows = set_.rows(table);
  if (rows.want_range(prefix)) {
    rows.visit_range(prefix, visit);
  } else {
    await(table);
  }
}

Txn::Txn(WorkingSet& set, PreciseInstant now, LastIds& last, Random& random, const Keyring& keys)
    : set_(set), now_(std::chrono::floor<Millis>(now)), random_(random), keys_(keys), last_(last) {
  last.id = std::max(last.id, first_id_at(now));
  last.short_id = std::max(last.short_id, raw(first_id_at(now)) >> 10);
  batch_id_ = new_id();
}

WorkingSet::Slot& Txn::loaded_slot(const Schema& table, Values key) {
  WorkingSet::Slot* slot = set_.rows(table).loaded_slot(key);
  if (slot == nullptr) throw NotLoaded(table);
  return *slot;
}

const void* Txn::find_row(const Schema& table, Values key) { return loaded_slot(table, key).current.get(); }

void Txn::visit_range(const Schema& table, Values prefix, const Visitor& visit) {
  if (!set_.rows(table).visit_range(prefix, visit)) throw NotLoaded(table);
}

void Txn::write(const Schema& table, std::shared_ptr<void> row, bool is_new) {
  boost::container::static_vector<Value, 8> key;
  for (std::size_t i = 0; i < table.layout.key_size; ++i) key.push_back(table.columns[i].get(row.get()));
  const Values values(key.data(), key.size());
  WorkingSet::Slot& slot = is_new ? set_.rows(table).new_slot(values) : loaded_slot(table, values);
  ensure(!is_new || !slot.current, "an inserted row is new");
  replace(slot, std::move(row));
}

void Txn::erase(const Schema& table, Key key) { replace(loaded_slot(table, key), nullptr); }

void Txn::replace(WorkingSet::Slot& slot, std::shared_ptr<void> row) {
  undo_.push_back({&slot, std::exchange(slot.current, std::move(row)), {}});
}

// A transaction's entries are found by the ids just above its own, so the serial serves only while it is recent.
Id Txn::new_transaction_id() {
  constexpr std::int64_t kIdsSinceMax = 8;
  const bool usable =
      !std::exchange(command_serial_taken_, true) && raw(last_.id) - raw(command_serial_) <= kIdsSinceMax;
  return usable ? command_serial_ : new_id();
}

Id Txn::start_command(std::string_view command_id) {
  undo_.clear();
  command_id_ = command_id;
  command_serial_taken_ = false;
  return command_serial_ = new_id();
}

void Txn::undo_command() {
  for (Undo& undo : std::views::reverse(undo_)) {
    if (undo.action) {
      undo.action();
    } else {
      undo.slot->current = std::move(undo.previous);
    }
  }
  undo_.clear();
}

}  // namespace laisee::store
