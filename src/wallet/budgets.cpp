#include "wallet/budgets.h"

#include <algorithm>

#include "core/ensure.h"
#include "core/zones.h"
#include "events/alerts.h"

namespace laisee::wallet {
namespace {

constexpr int kAlertPercent = 80;

// Each of the budgets that one of the rewards falls under, with that reward's place in the list.
std::vector<std::pair<Budget, int>> concerned(store::Txn& txn, const Budgets& of, const Rewards& rewards) {
  std::vector<std::pair<Budget, int>> found;
  for (const Budget* budget : txn.range(budgets, {of.app, of.source})) {
    const auto reward = std::ranges::find(rewards, budget->asset, &v1::Reward::asset);
    if (reward != rewards.end()) found.emplace_back(as_of(*budget, txn.now()), reward - rewards.begin());
  }
  return found;
}

}  // namespace

Budget as_of(Budget budget, Instant now) {
  const std::int64_t today = budget.period == "daily" ? day_number(now, known_zone(budget.time_zone)) : 0;
  if (today <= budget.day) return budget;
  budget.day = today;
  budget.spent = 0;
  budget.alerted = false;
  return budget;
}

// Players see the message, so it gives no figures.
Status Budgets::check(store::Txn& txn, const Rewards& rewards) const {
  for (const auto& [budget, index] : concerned(txn, *this, rewards)) {
    if (rewards[index].amount() <= budget.cap - budget.spent) continue;
    return refuse(kBudgetExhausted,
                  "the {} budget of {} for {} has too little left, so nothing was used: try again later", budget.period,
                  budget.asset, source);
  }
  return {};
}

void Budgets::charge(store::Txn& txn, const Rewards& rewards, Id paid_by, std::span<const Id> entry_ids) const {
  for (auto& [budget, index] : concerned(txn, *this, rewards)) {
    const Coins amount = rewards[index].amount();
    budget.spent += amount;
    ensure(budget.spent <= budget.cap, "a budget is checked before it is charged");
    txn.insert(charges, {paid_by, budget.id, entry_ids.empty() ? Id{} : entry_ids[index], budget.day, amount, 0});
    if (budget.spent * 100 >= budget.cap * kAlertPercent && !std::exchange(budget.alerted, true)) {
      events::raise_alert(txn, app, "budget_low", budget_text(budget.id),
                          fmt::format("{} of the {} budget of {} {} for {} is spent", budget.spent, budget.period,
                                      budget.cap, budget.asset, source));
    }
    txn.put(budgets, std::move(budget));
  }
}

void Budgets::want_return(store::Wants& wants, Id paid_by) const {
  want(wants);
  wants.add_range(charges, {paid_by});
}

void Budgets::give_back(store::Txn& txn, const Rewards& rewards, Id paid_by) const {
  for (auto& [budget, index] : concerned(txn, *this, rewards)) {
    const Charge* stored = txn.find(charges, {paid_by, budget.id});
    if (stored == nullptr || stored->day != budget.day) continue;
    Charge charge = *stored;
    charge.returned += rewards[index].amount();
    ensure(charge.returned <= charge.amount, "a budget gets back no more than it gave");
    budget.spent -= rewards[index].amount();
    txn.put(charges, charge);
    txn.put(budgets, std::move(budget));
  }
}

}  // namespace laisee::wallet
