#pragma once

#include <map>
#include <vector>

#include "store/connection.h"

namespace laisee::store {

// The rows of one batch in memory: what was asked for, what was found, and what is to be written.
class WorkingSet {
 public:
  struct Slot {
    // Null where there is no row.
    std::shared_ptr<void> stored;
    std::shared_ptr<void> current;
    std::int64_t version = 0;
    bool loaded = false;
  };

  class Rows {
   public:
    explicit Rows(const Schema& table) : schema(table) {}

    // Each asks for what is missing to be loaded, and says whether it is here already.
    Slot& want(Values key);
    bool want_range(Values prefix);

    // Null unless it is loaded.
    Slot* loaded_slot(Values key);
    // The slot for a row that is known to be new.
    Slot& new_slot(Values key);
    // False, having done nothing, unless the range is loaded.
    bool visit_range(Values prefix, const std::function<void(const void*)>& visit);

    void queue_loads(Connection& connection);
    // False if nothing changed.
    bool queue_writes(Connection& connection) const;

    const Schema& schema;

   private:
    void take(Values row);
    void queue_updates(Connection& connection, const std::vector<const Slot*>& slots) const;
    void append_guard(std::vector<Value>& out, const Slot& slot) const;

    // Both are keyed by an encoding that sorts as the keys do.
    std::map<std::string, Slot> slots_;
    // The value is the number of key columns.
    std::map<std::string, std::size_t> ranges_;
    std::map<std::string, std::size_t> wanted_ranges_;
    bool has_wanted_slots_ = false;
  };

  Rows& rows(const Schema& table);

  // Queues the loads that are wanted, in lock order, for stages up to and including `last`.
  void queue_loads(Connection& connection, Stage last);
  // Returns the tables that changed.
  Tables queue_writes(Connection& connection) const;

 private:
  // In lock order.
  std::vector<std::unique_ptr<Rows>> tables_;
};

}  // namespace laisee::store
