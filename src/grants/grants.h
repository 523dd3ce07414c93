#pragma once

#include "api/registry.h"
#include "store/jobs.h"
#include "wallet/audit.h"

// Files that pay many users at once, or bring them over from the app's old system.
namespace laisee::grants {

store::Tables tables();
void serve(api::Registry& registry);
store::Job paying_job(store::Store& store);
void audit(wallet::Books& books);

}  // namespace laisee::grants
