#pragma once

#include "api/messages.h"
#include "api/registry.h"
#include "wallet/ledger.h"

namespace laisee::wallet {

store::Tables tables();
void serve(api::Registry& registry);

// One page of the sources of an account's entries of one type, newest first.
std::vector<Id> sources_of(store::Reader& reader, const Holding& holding, std::string_view biz_type,
                           const api::Page& page, v1::PageInfo& info);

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
