#include "wallet/wallet.h"

#include "wallet/operations.h"
#include "wallet/payouts.h"

namespace laisee::wallet {

store::Tables tables() { return {&assets, &users, &accounts, &entries, &reversals, &payouts}; }

void serve(api::Registry& registry) {
  serve_movements(registry);
  serve_history(registry);
  serve_users(registry);
  serve_assets(registry);
  serve_payouts(registry);
}

}  // namespace laisee::wallet
