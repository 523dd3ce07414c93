#include "wallet/wallet.h"

#include "wallet/budgets.h"
#include "wallet/operations.h"
#include "wallet/payouts.h"
#include "wallet/sums.h"
#include "wallet/trail.h"

namespace laisee::wallet {

store::Tables tables() {
  return {&assets, &users, &accounts, &entries, &reversals, &payouts, &marks, &new_sums, &sums, &budgets, &charges};
}

void serve(api::Registry& registry) {
  serve_movements(registry);
  serve_history(registry);
  serve_users(registry);
  serve_assets(registry);
  serve_payouts(registry);
  serve_budgets(registry);
  serve_closing(registry);
  serve_statements(registry);
}

}  // namespace laisee::wallet
