#pragma once

#include "core/refusal.h"
#include "store/txn.h"
#include "wallet/rewards.h"

// Caps on what each source of rewards may issue.
namespace laisee::wallet {

inline constexpr Code kBudgetExhausted{"BUDGET_EXHAUSTED", 409};

inline constexpr std::string_view kCodesBudget = "codes";
inline constexpr std::string_view kTasksBudget = "tasks";
inline constexpr std::string_view kHouseBudget = "house_packets";
inline constexpr std::string_view kGrantsBudget = "grants";

// Its lock makes it exact across nodes.
struct Budget {
  AppId app;
  std::string source;
  std::string asset;
  std::string period;
  Id id;
  Coins cap;
  std::string time_zone;
  // The latest day with a charge, in days since 1970; 0 for a total budget.
  std::int64_t day;
  Coins spent;
  bool alerted;
};
BOOST_DESCRIBE_STRUCT(Budget, (), (app, source, asset, period, id, cap, time_zone, day, spent, alerted))
inline const store::Table<Budget> budgets{"budgets", {.key_size = 4, .stage = store::Stage::budgets, .locked = true}};

// What one payment took from one budget.
struct Charge {
  // A transaction, or a grant.
  Id paid_by;
  Id budget_id;
  // 0 for a grant.
  Id entry_id;
  std::int64_t day;
  Coins amount;
  Coins returned;
};
BOOST_DESCRIBE_STRUCT(Charge, (), (paid_by, budget_id, entry_id, day, amount, returned))
inline const store::Table<Charge> charges{"budget_charges", {.key_size = 2, .stage = store::Stage::budgets}};

// The budget as it stands at that time: a daily one starts again at midnight, and never goes back a day.
Budget as_of(Budget budget, Instant now);

// One source's budgets. Where there are none, a batch pays for one empty look.
struct Budgets {
  void want(store::Wants& wants) const { wants.add_range(budgets, {app, source}); }
  [[nodiscard]] Status check(store::Txn& txn, const Rewards& rewards) const;
  // After `check`. `entry_ids` has one for each reward, or none.
  void charge(store::Txn& txn, const Rewards& rewards, Id paid_by, std::span<const Id> entry_ids = {}) const;

  void want_return(store::Wants& wants, Id paid_by) const;
  // To the budgets that it was charged to, if they are still there and on the same day.
  void give_back(store::Txn& txn, const Rewards& rewards, Id paid_by) const;

  AppId app;
  std::string_view source;
};

inline std::string budget_text(Id id) { return format_id("bud_", id); }

}  // namespace laisee::wallet
