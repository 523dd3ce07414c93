#pragma once

#include <set>

#include "store/store.h"

namespace laisee::store {

struct Lease {
  Id subject;
  Id holder;
  Instant held_until;
};
BOOST_DESCRIBE_STRUCT(Lease, (), (subject, holder, held_until))
inline const Table<Lease> leases{"leases", {.locked = true}};

// Saves nodes from all doing the same background work. It is no lock: a node that was frozen can
// believe for a moment in a lease that it has lost, so the work must still be safe to do twice.
class Leases {
 public:
  explicit Leases(Store& store) : store_(store) {}

  // Renews what this node holds of `subjects`, takes what is free, and returns both. Call it at
  // least every second. For one thread at a time.
  std::set<Id> hold(const std::vector<Id>& subjects);

 private:
  Store& store_;
  Id holder_ = static_cast<Id>(system_random()());
};

}  // namespace laisee::store
