#pragma once

#include "core/refusal.h"
#include "laisee/v1/common.pb.h"
#include "store/txn.h"
#include "wallet/budgets.h"
#include "wallet/rewards.h"

// The one way to move coins.
namespace laisee::wallet {

inline constexpr Code kInsufficientBalance{"INSUFFICIENT_BALANCE", 409};
inline constexpr Code kBalanceLimit{"BALANCE_LIMIT", 409};
inline constexpr Code kUserFrozen{"USER_FROZEN", 403};

inline constexpr std::string_view kCoin = "COIN";
inline constexpr std::string_view kClosureType = "closure";

// The account that the app's own coins pass through on their way into and out of packets. It keeps none.
inline constexpr UserId kHouse{0};
// Counterparties that hold what they are given. With any other, coins are issued or retired.
inline constexpr std::string_view kAccountKind = "account";
inline constexpr std::string_view kPacketKind = "packet";
inline bool issues_or_retires(std::string_view kind) { return kind != kAccountKind && kind != kPacketKind; }

// Names an account. `star` is its scope if the asset is scoped, and counts for nothing otherwise.
struct Holding {
  AppId app;
  UserId user;
  std::string_view asset;
  std::int64_t star = 0;
};

using Payouts = google::protobuf::RepeatedPtrField<v1::Payout>;

// Each asks for what the rest of this file needs.
void want(store::Wants& wants, const Holding& holding);
void want(store::Wants& wants, AppId app, UserId user, std::int64_t star, const Rewards& rewards);
void want_take_back(store::Wants& wants, AppId app, UserId user, std::int64_t star, const Rewards& rewards, Id paid_by);
void want_user(store::Wants& wants, AppId app, UserId user);
void want_assets(store::Wants& wants, AppId app, const Rewards& rewards);

bool is_closed(store::RowSource& source, AppId app, UserId user);
// Refuses a frozen or closed user.
Status require_active(store::RowSource& source, AppId app, UserId user);
// Refuses a list with an undeclared asset, or one asset twice.
Status check_rewards(store::RowSource& source, AppId app, const Rewards& rewards);

Coins balance_of(store::RowSource& source, const Holding& holding);
bool is_paid_out(store::RowSource& source, AppId app, std::string_view asset);

// Why coins move, and who is on the other side.
struct Cause {
  std::string_view biz_type;
  std::string_view counterparty_kind;
  // The row that the feature's audit check matches the entry with.
  Id source{};
  // As callers see it.
  std::string counterparty{};
  std::string_view label{};
  std::string_view reason{};
  // The source whose budgets `pay` charges, which must be wanted. Empty for none.
  std::string_view budget{};
  // For background work, which has none of its own.
  std::string_view command_id{};
  // Whether it is a share of a packet.
  bool is_win = false;
};

// Entries that belong together. A refusal changes nothing, but leaves earlier entries standing.
class Transaction {
 public:
  Transaction(store::Txn& txn, Cause why) : cause(std::move(why)), txn_(txn) {}

  // Returns the balance after. Adding to a paid-out asset makes a payout; taking from one is refused.
  // A closed account takes only what a packet owes it, and that is retired at once.
  Result<Coins> post(const Holding& holding, Coins delta);
  // All or nothing. As the first thing that a command writes, the nth reward's entry and payout have its id plus n.
  Status pay(AppId app, UserId user, std::int64_t star, const Rewards& rewards);
  // Takes what is still there of what the transaction `paid_by` paid, and cancels its payouts that
  // have not been sent. Returns how much of each reward that was.
  std::vector<Coins> take_back(AppId app, UserId user, std::int64_t star, const Rewards& rewards, Id paid_by);

  // 0 until there is an entry.
  [[nodiscard]] Id id() const { return id_; }

  Cause cause;
  Payouts payouts;

 private:
  Coins cancel_payout(Id payout_id);
  Result<Coins> write_entry(const Holding& holding, Coins delta, const Cause& why, bool cancelling = false);

  store::Txn& txn_;
  Id id_{};
  Id last_entry_id_{};
};

// A transaction's entries have ids from its own up to this many more.
inline constexpr std::int64_t kTransactionSpan = 64;

inline std::string transaction_text(Id id) { return format_id("tx_", id); }

}  // namespace laisee::wallet
