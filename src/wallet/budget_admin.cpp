#include <algorithm>

#include "api/messages.h"
#include "api/registry.h"
#include "core/zones.h"
#include "laisee/v1/budgets.pb.h"
#include "wallet/budgets.h"
#include "wallet/ledger.h"
#include "wallet/operations.h"

namespace laisee::wallet {
namespace {

v1::Budget describe(const Budget& stored, Instant now) {
  const Budget budget = as_of(stored, now);
  v1::Budget described;
  described.set_budget_id(budget_text(budget.id));
  described.set_asset(budget.asset);
  described.set_source(budget.source);
  described.set_period(budget.period);
  described.set_limit(budget.cap);
  described.set_time_zone(budget.time_zone);
  described.set_spent(budget.spent);
  described.set_remaining(std::max<Coins>(0, budget.cap - budget.spent));
  return described;
}

struct SetBudget : api::Write<v1::SetBudgetRequest, v1::BudgetResponse> {
  const v1::Budget& given = request.budget();
  api::Cost cost{};

  [[nodiscard]] Status prepare() const {
    if (!given.time_zone().empty()) LAISEE_TRY(find_zone(given.time_zone()));
    return {};
  }

  void want(store::Wants& wants) const {
    wants.add(assets, {call.app(), given.asset()});
    Budgets{call.app(), given.source()}.want(wants);
  }

  Result<Response> run(store::Txn& txn) {
    LAISEE_TRY(check_rewards(txn, call.app(), one_reward(given.asset(), 1)));
    const Budget* stored = txn.find(budgets, {call.app(), given.source(), given.asset(), given.period()});
    Budget budget = stored != nullptr ? *stored
                                      : Budget{call.app(),
                                               given.source(),
                                               given.asset(),
                                               given.period(),
                                               txn.new_id(),
                                               given.limit(),
                                               given.time_zone().empty() ? "UTC" : given.time_zone()};
    if (stored != nullptr) note_before(describe(*stored, txn.now()));
    if (!given.time_zone().empty() && given.time_zone() != budget.time_zone) {
      return refuse(kInvalidArgument,
                    "time_zone cannot change, as that could start the day again: remove the budget, and set it anew");
    }
    cost = one_reward(budget.asset, std::max<Coins>(0, given.limit() - budget.cap));
    if (std::exchange(budget.cap, given.limit()) != given.limit()) budget.alerted = false;
    txn.put(budgets, budget);
    Response response;
    *response.mutable_budget() = describe(budget, txn.now());
    return response;
  }
};

struct DeleteBudget : api::Write<v1::DeleteBudgetRequest, v1::BudgetResponse> {
  api::Cost cost{};

  void want(store::Wants& wants) const { wants.add_range(budgets, {call.app()}); }

  Result<Response> run(store::Txn& txn) {
    const auto all = txn.range(budgets, {call.app()});
    const auto found =
        std::ranges::find(all, request.budget_id(), [](const Budget* budget) { return budget_text(budget->id); });
    if (found == all.end()) return refuse(kNotFound, "there is no budget with this budget_id");
    const Budget& budget = **found;
    Response response;
    note_before(*response.mutable_budget() = describe(budget, txn.now()));
    cost = one_reward(budget.asset, INT64_MAX);
    txn.erase(budgets, {budget.app, budget.source, budget.asset, budget.period});
    return response;
  }
};

Result<v1::ListBudgetsResponse> list_budgets(const api::Call& call, const v1::ListBudgetsRequest& request,
                                             store::Reader& reader) {
  v1::ListBudgetsResponse response;
  const auto all = reader.range(budgets, {call.app()});
  for (const Budget* budget : api::Page(request.paging()).slice(all, *response.mutable_paging()))
    *response.add_items() = describe(*budget, reader.now());
  return response;
}

}  // namespace

void serve_budgets(api::Registry& registry) {
  registry.write<SetBudget>();
  registry.write<DeleteBudget>();
  registry.read(list_budgets);
}

}  // namespace laisee::wallet
