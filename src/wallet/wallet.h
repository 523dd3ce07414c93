#pragma once

#include "api/messages.h"
#include "api/registry.h"
#include "store/jobs.h"
#include "wallet/ledger.h"

namespace laisee::wallet {

store::Tables tables();
void serve(api::Registry& registry);

// Keeps the statements' sums short.
store::Job folding_job(store::Store& store);

// A bounded piece of erasing what a feature holds on a user; nothing if none is left.
using Eraser = std::optional<store::Step> (*)(store::Reader&, AppId, UserId);
// Follows up the closing of accounts.
store::Job closing_job(store::Store& store, std::vector<Eraser> erasers);

// One page of the packets that paid the user, newest first.
std::vector<Id> packets_won(store::Reader& reader, AppId app, UserId user, const api::Page& page, v1::PageInfo& info);

// Whether each of the app's assets is scoped.
std::map<std::string, bool> declared_assets(store::Reader& reader, AppId app);

struct AssetTotals {
  std::string asset;
  bool paid_out = false;
  Total issued = 0;
  Total retired = 0;
  Total held = 0;
};

// For each asset that has entries.
std::vector<AssetTotals> asset_totals(store::Reader& reader, AppId app);

// How much of one of the rewards `take_back` would take now. `paid` selects the user_id, star_id and
// transaction_id of each time that they were paid.
Total recoverable(store::Reader& reader, AppId app, const Rewards& rewards, int index, const store::Sql& paid);

}  // namespace laisee::wallet
