#pragma once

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

}  // namespace laisee::tasks
