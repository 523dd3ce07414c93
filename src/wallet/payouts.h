#pragma once

#include "core/refusal.h"
#include "laisee/v1/common.pb.h"
#include "store/reader.h"
#include "store/txn.h"

namespace laisee::wallet {

enum class PayoutState : std::int64_t {
  pending,
  // A call with no idempotency key may be under way. Callers see it as pending, and if it is still
  // so at `due_at`, nobody knows what became of the call.
  calling,
  delivered,
  failed,
  unknown,
  cancelled,
};

struct Payout {
  // Its entry's.
  Id id;
  AppId app;
  UserId user_id;
  std::string asset;
  std::int64_t scope;
  Coins amount;
  Id transaction_id;
  std::string biz_type;
  PayoutState state;
  std::int64_t attempts;
  Instant due_at;
  std::string last_error;
  Instant created_at;
  // Once a try has left us, it may have arrived, whatever the answer was.
  bool ever_sent;
  // When it was delivered or cancelled; the epoch until then.
  Instant settled_at;

  void settle(PayoutState outcome, Instant now) {
    state = outcome;
    if (settled_at == Instant{}) settled_at = now;
  }
};
BOOST_DESCRIBE_STRUCT(Payout, (),
                      (id, app, user_id, asset, scope, amount, transaction_id, biz_type, state, attempts, due_at,
                       last_error, created_at, ever_sent, settled_at))
inline const store::Table<Payout> payouts{
    "payouts",
    {.stage = store::Stage::fourth,
     .locked = true,
     .indexes = {{{"app", "state", "asset", "due_at"}}, {{"app", "user_id", "id"}}, {{"app", "asset", "settled_at"}}}}};

inline constexpr std::string_view kPayoutPrefix = "pay_";

std::string_view status_text(PayoutState state);
v1::Payout describe(const Payout& payout, bool for_operator);

// Selects the ids of the app's failed and unknown payouts.
store::Sql stuck_payouts(AppId app);
// Why each of those among `ids` is stuck.
std::map<Id, std::string> stuck_reasons(store::Reader& reader, const std::vector<Id>& ids);

inline void want_payout(store::Wants& wants, Id payout_id) { wants.add(payouts, {payout_id}); }
// Makes a failed or unknown payout pending again. The payout must be wanted.
Result<Payout> reissue(store::Txn& txn, AppId app, Id payout_id);

}  // namespace laisee::wallet
