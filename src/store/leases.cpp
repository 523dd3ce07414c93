#include "store/leases.h"

namespace laisee::store {
namespace {

constexpr std::chrono::seconds kTerm{4};

}  // namespace

std::set<Id> Leases::hold(const std::vector<Id>& subjects) {
  if (subjects.empty()) return {};
  std::set<Id> held;
  std::vector<Id> wanted = store_.read([&](Reader& reader) {
    held.clear();
    std::set<Id> free(subjects.begin(), subjects.end());
    for (const Lease& lease : reader.select(leases, {"WHERE held_until > ?", {reader.now()}})) {
      const bool ours = lease.holder == holder_;
      if (ours && lease.held_until < reader.now() + kTerm / 2) continue;
      if (free.erase(lease.subject) > 0 && ours) held.insert(lease.subject);
    }
    return std::vector<Id>(free.begin(), free.end());
  });

  std::vector<Step> steps;
  steps.reserve(wanted.size());
  for (const Id subject : wanted) {
    steps.push_back({[subject](Wants& wants) { wants.add(leases, {subject}); },
                     [this, subject](Txn& txn) -> Status {
                       const Lease* lease = txn.find(leases, {subject});
                       if (lease != nullptr && lease->holder != holder_ && lease->held_until > txn.now())
                         return refuse(kRequestConflict, "taken");
                       txn.put(leases, {subject, holder_, txn.now() + kTerm});
                       return {};
                     }});
  }
  const std::vector<Status> outcomes = store_.perform_all(std::move(steps));
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    if (outcomes[i]) held.insert(wanted[i]);
  }
  return held;
}

}  // namespace laisee::store
