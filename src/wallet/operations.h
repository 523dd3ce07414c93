#pragma once

#include "api/registry.h"
#include "laisee/v1/wallet.pb.h"
#include "wallet/tables.h"

// The wallet's RPCs, by the file that has them.
namespace laisee::wallet {

void serve_movements(api::Registry& registry);
void serve_history(api::Registry& registry);
void serve_users(api::Registry& registry);
void serve_assets(api::Registry& registry);
void serve_payouts(api::Registry& registry);
void serve_budgets(api::Registry& registry);
void serve_closing(api::Registry& registry);
void serve_statements(api::Registry& registry);

v1::User describe(const User& user);

v1::Entry describe(const Entry& entry, api::Audience audience);

}  // namespace laisee::wallet
