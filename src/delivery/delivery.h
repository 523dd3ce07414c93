#pragma once

#include "api/http_front.h"
#include "delivery/address_guard.h"
#include "store/jobs.h"

// Takes events and payouts to where they are wanted.
namespace laisee::delivery {

store::Tables tables();
// The admin routes for destinations.
void serve(api::Registry& registry, AddressGuard guard);

// Runs a lane for each destination.
store::Job relay_job(store::Store& store, AddressGuard guard);
// Prunes delivered events after 7 days, and undelivered ones after 30.
store::Job pruning_job(store::Store& store);
// Holds back answers that caused payouts until their first try.
void await_payouts(api::Registry& registry);
// The WebSocket.
void serve_stream(api::HttpFront& front, api::Authenticator& authenticator, store::Store& store);

// For a database restored from a backup: pending gRPC payouts may have been sent since, so they
// become unknown. Returns how many.
std::int64_t doubt_pending_payouts(store::Store& store);

std::int64_t count_failures(store::Reader& reader, AppId app);

}  // namespace laisee::delivery
