#pragma once

#include "api/registry.h"
#include "store/jobs.h"
#include "wallet/audit.h"

// Gift codes.
namespace laisee::codes {

store::Tables tables();
// Returns the jobs that the operations rely on.
store::Jobs serve(api::Registry& registry);
void audit(wallet::Books& books);
// For a database restored from a backup. Derived codes follow from their batch's serial, so those that
// were given out since must not come round again.
void skip_lost_serials(store::Store& store);
// A wallet::Eraser, for the addresses and devices in the user's redemptions.
std::optional<store::Step> erase_whereabouts(store::Reader& reader, AppId app, UserId user);

std::int64_t count_redemptions(store::Reader& reader, AppId app, Instant since);

}  // namespace laisee::codes
