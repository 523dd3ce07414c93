#include "access/access.h"
#include "codes/batch.h"
#include "codes/codes.h"
#include "codes/operations.h"
#include "events/alerts.h"

namespace laisee::codes {
namespace {

constexpr int kErasedAtOnce = 200;

// `moves_on` records how far the app's have been erased.
store::Step erase_from(const std::vector<Redemption>& seen, bool moves_on) {
  return {[seen](store::Wants& wants) {
            wants.add(erasures, {seen.front().app});
            for (const Redemption& one : seen) wants.add(redemptions, {one.app, one.user_id, one.family, one.nth});
          },
          [seen, moves_on](store::Txn& txn) -> Status {
            for (const Redemption& one : seen) {
              Redemption redemption = *txn.find(redemptions, {one.app, one.user_id, one.family, one.nth});
              if (redemption.address.empty() && redemption.device_id.empty()) continue;
              redemption.address.clear();
              redemption.device_id.clear();
              txn.put(redemptions, std::move(redemption));
            }
            if (moves_on) txn.put(erasures, {seen.back().app, seen.back().id});
            return {};
          },
          seen.size()};
}

store::Step erase_alerts(const std::vector<Id>& ids) {
  return {[ids](store::Wants& wants) {
            for (const Id id : ids) wants.add(events::alerts, {id});
          },
          [ids](store::Txn& txn) -> Status {
            for (const Id id : ids) txn.erase(events::alerts, {id});
            return {};
          },
          ids.size()};
}

std::vector<store::Step> next_steps(store::Reader& reader) {
  std::vector<store::Step> steps;
  for (const auto& [app, app_code] : access::app_codes(reader)) {
    const std::chrono::days kept{config_of(code_app_of(reader, app)).erase_after_days()};
    if (kept.count() == 0) continue;
    const Id before = store::first_id_at(reader.now() - kept);
    const Erasure* done = reader.find(erasures, {app});
    const auto old =
        reader.select(redemptions, {"WHERE app = ? AND id > ? AND id < ? ORDER BY id LIMIT ?",
                                    {app, done != nullptr ? done->erased_through : Id{}, before, kErasedAtOnce}});
    if (!old.empty()) steps.push_back(erase_from(old, true));
    const auto alerts = reader.column<Id>({"SELECT id FROM alerts WHERE app = ? AND id < ? AND kind IN (?, ?) LIMIT ?",
                                           {app, before, "device_accounts", "address_redemptions", kErasedAtOnce}});
    if (!alerts.empty()) steps.push_back(erase_alerts(alerts));
  }
  return steps;
}

}  // namespace

std::optional<store::Step> erase_whereabouts(store::Reader& reader, AppId app, UserId user) {
  const auto own = reader.select(
      redemptions,
      {"WHERE app = ? AND user_id = ? AND (address <> '' OR device_id <> '') LIMIT ?", {app, user, kErasedAtOnce}});
  return own.empty() ? std::nullopt : std::optional{erase_from(own, false)};
}

store::Job forgetting_job(store::Store& store) {
  return {"forget_whereabouts", store::taking_steps(store, next_steps), std::chrono::seconds{10}, {&code_apps}};
}

}  // namespace laisee::codes
