#pragma once

#include <map>

#include "wallet/audit.h"
#include "wallet/tables.h"

namespace laisee::wallet {

struct AssetSums {
  Total issued_less_retired = 0;
  Total balances = 0;
};

std::string account_name(Books& books, const Account& account);

// Proves each account, and the marks and sums, against the entries. Returns the totals by app and asset.
std::map<std::pair<AppId, std::string>, AssetSums> audit_accounts(Books& books);

}  // namespace laisee::wallet
