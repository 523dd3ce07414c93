#include "events/events.h"
#include "grants/grants.h"
#include "grants/tables.h"
#include "laisee/v1/stored.pb.h"
#include "tasks/tasks.h"
#include "wallet/ledger.h"

namespace laisee::grants {
namespace {

constexpr int kGrantsAtOnce = 4;

// The next run of a grant as it was just read.
class Instalment {
 public:
  Instalment(store::Reader& reader, const Grant& seen)
      : seen_(seen),
        terms_(describe(seen)),
        rows_(api::unpack<v1::GrantRun>(reader.find(runs, {seen.id, seen.runs_done})->rows_left)) {}

  [[nodiscard]] std::size_t weight() const { return rows_.lines_size(); }

  void want(store::Wants& wants) const {
    wants.add(grants, {seen_.app, seen_.id});
    wants.add(runs, {seen_.id, seen_.runs_done});
    budgets().want_return(wants, seen_.id);
    for (int i = 0; i < rows_.lines_size(); ++i) {
      if (pays()) {
        wallet::want(wants, holding(i));
      } else {
        tasks::want_import(wants, seen_.app, UserId{rows_.user_ids(i)}, rows_.stars(i));
      }
    }
  }

  Status run(store::Txn& txn) const {
    Grant grant = *txn.find(grants, {seen_.app, seen_.id});
    if (grant.runs_done != seen_.runs_done) return {};
    v1::Grant described = terms_;
    for (int i = 0; i < rows_.lines_size(); ++i) {
      if (pays()) {
        pay_row(txn, i, described);
      } else {
        tasks::import_user(txn, seen_.app, UserId{rows_.user_ids(i)}, rows_.stars(i), rows_.values(i));
      }
    }
    described.set_processed_rows(described.processed_rows() + rows_.lines_size());
    txn.erase(runs, {grant.id, grant.runs_done});
    if (++grant.runs_done == grant.run_count) {
      grant.running = false;
      described.set_status("done");
      described.set_finished_at_ms(epoch_ms(txn.now()));
      budgets().give_back(txn, wallet::rise(described.paid(), described.totals()), grant.id);
    }
    grant.description = api::pack(described);
    txn.put(grants, std::move(grant));
    return {};
  }

 private:
  [[nodiscard]] bool pays() const { return seen_.kind == "rewards"; }
  [[nodiscard]] wallet::Budgets budgets() const { return {seen_.app, wallet::kGrantsBudget}; }
  [[nodiscard]] wallet::Holding holding(int row) const {
    return {seen_.app, UserId{rows_.user_ids(row)}, terms_.totals(rows_.assets(row)).asset(), rows_.stars(row)};
  }

  void pay_row(store::Txn& txn, int row, v1::Grant& described) const {
    const wallet::Holding to = holding(row);
    wallet::Transaction transaction(txn, {.biz_type = kGrantType,
                                          .counterparty_kind = kGrantType,
                                          .source = seen_.id,
                                          .counterparty = terms_.grant_id(),
                                          .label = terms_.label(),
                                          .reason = terms_.reason(),
                                          .command_id = seen_.command_id});
    const Result<Coins> balance = transaction.post(to, rows_.values(row));
    if (!balance) {
      described.set_skipped_count(described.skipped_count() + 1);
      return note_problem(*described.mutable_skipped(), rows_.lines(row), balance.error().message);
    }
    wallet::add_reward(*described.mutable_paid(), to.asset, rows_.values(row));
    v1::Event event = wallet::reward_event(to.user, transaction.id(), {});
    event.set_asset(std::string(to.asset));
    event.set_scope(to.star);
    event.set_amount(rows_.values(row));
    event.set_balance_after(*balance);
    event.set_label(terms_.label());
    event.set_grant_id(terms_.grant_id());
    events::emit(txn, to.app, "wallet.granted", event);
  }

  Grant seen_;
  v1::Grant terms_;
  v1::GrantRun rows_;
};

std::vector<store::Step> next_steps(store::Reader& reader) {
  std::vector<store::Step> steps;
  for (const Grant& grant : reader.select(grants, {"WHERE running = 1 LIMIT ?", {kGrantsAtOnce}})) {
    const auto next = std::make_shared<const Instalment>(reader, grant);
    steps.push_back({[next](store::Wants& wants) { next->want(wants); },
                     [next](store::Txn& txn) { return next->run(txn); }, next->weight()});
  }
  return steps;
}

}  // namespace

store::Job paying_job(store::Store& store) {
  return {"pay_grants", store::taking_steps(store, next_steps), Millis{500}, {&grants}};
}

}  // namespace laisee::grants
