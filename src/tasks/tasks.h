#pragma once

#include <set>

#include "api/registry.h"
#include "store/jobs.h"
#include "wallet/audit.h"

// Daily tasks, onboarding and exhibition revenue.
namespace laisee::tasks {

store::Tables tables();
void serve(api::Registry& registry);
// Logs each day's turn, and pays the revenue from before it. Tasks themselves turn without it.
store::Job turning_job(store::Store& store);
void audit(wallet::Books& books);

// Tasks and stages that paid something.
std::int64_t count_payments(store::Reader& reader, AppId app, Instant since);

std::set<std::int64_t> active_stages(store::Reader& reader, AppId app);

// Makes a user of the app's old system known, with a star if it is not 0, and at a stage if that is not 0.
// The stages before it count as paid, and nothing is paid.
inline constexpr std::int64_t kPastEveryStage = INT64_MAX;
void want_import(store::Wants& wants, AppId app, UserId user, std::int64_t star);
void import_user(store::Txn& txn, AppId app, UserId user, std::int64_t star, std::int64_t stage);

}  // namespace laisee::tasks
