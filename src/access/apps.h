#pragma once

#include "access/tables.h"
#include "api/registry.h"
#include "laisee/v1/access.pb.h"

namespace laisee::access {

// Loads every app and token key, for the functions below. There are few, and they seldom change.
void want_apps(store::Wants& wants);

Result<App> add_app(store::Txn& txn, v1::App settings);
// Refuses if a token for one app would now be accepted by another.
Status check_shared_keys(store::Txn& txn);

void serve_apps(api::Registry& registry);

}  // namespace laisee::access
