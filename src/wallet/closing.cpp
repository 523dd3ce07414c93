#include "access/access.h"
#include "api/registry.h"
#include "events/events.h"
#include "wallet/ledger.h"
#include "wallet/operations.h"
#include "wallet/wallet.h"

namespace laisee::wallet {
namespace {

// A batch on another node may have read the user just before the closing. This is longer than that batch can last.
constexpr std::chrono::minutes kSecondLookAfter{1};
constexpr int kUsersAtOnce = 50;

using Balances = google::protobuf::RepeatedPtrField<v1::Balance>;

void want_holdings(store::Wants& wants, AppId app, UserId user) {
  want_user(wants, app, user);
  wants.add_range(assets, {app});
  wants.add_range(accounts, {app, user});
}

Balances retire_balances(store::Txn& txn, AppId app, UserId user) {
  Balances retired;
  for (const Account* account : txn.range(accounts, {app, user})) {
    if (account->balance == 0 || is_paid_out(txn, app, account->asset)) continue;
    v1::Balance& balance = *retired.Add();
    balance.set_asset(account->asset);
    balance.set_scope(account->scope);
    balance.set_amount(account->balance);
    ensure(Transaction(txn, {kClosureType, kClosureType})
               .post({app, user, balance.asset(), balance.scope()}, -balance.amount())
               .has_value(),
           "what a balance holds can be taken");
  }
  return retired;
}

struct CloseAccount : api::Write<v1::CloseAccountRequest, v1::CloseAccountResponse> {
  UserId id{request.user_id()};
  api::Cost cost{};

  void want(store::Wants& wants) const {
    access::want_token_ban(wants);
    want_holdings(wants, call.app(), id);
  }

  Result<Response> run(store::Txn& txn) {
    User user = user_of(txn, call.app(), id);
    note_before(describe(user));
    Response response;
    *response.mutable_retired() = retire_balances(txn, call.app(), id);
    cost.Clear();
    for (const v1::Balance& balance : response.retired()) add_reward(cost, balance.asset(), balance.amount());
    if (!user.is_closed()) {
      user.reason = request.reason();
      user.closed_at = user.due_at = txn.now();
      txn.put(users, user);
      access::ban_tokens(txn, call.app(), id);
      v1::Event event = reward_event(id, {}, cost);
      event.set_reason(user.reason);
      events::emit(txn, call.app(), "user.closed", event);
    }
    *response.mutable_user() = describe(user);
    return response;
  }
};

// For when the features hold nothing personal any more.
store::Step note_erased(const User& seen, Instant looked_at) {
  return {[seen](store::Wants& wants) { want_holdings(wants, seen.app, seen.user_id); },
          [seen, looked_at](store::Txn& txn) -> Status {
            User user = user_of(txn, seen.app, seen.user_id);
            retire_balances(txn, user.app, user.user_id);
            if (user.erased_at == Instant{}) user.erased_at = txn.now();
            const Instant second_look = user.closed_at + kSecondLookAfter;
            user.due_at = looked_at < second_look ? second_look : Instant{};
            txn.put(users, std::move(user));
            return {};
          }};
}

}  // namespace

void serve_closing(api::Registry& registry) { registry.write<CloseAccount>(); }

store::Job closing_job(store::Store& store, std::vector<Eraser> erasers) {
  const auto next_steps = [features = std::move(erasers)](store::Reader& reader) {
    std::vector<store::Step> steps;
    for (const User& user : reader.select(
             users, {"WHERE due_at > 0 AND due_at <= ? ORDER BY due_at LIMIT ?", {reader.now(), kUsersAtOnce}})) {
      const std::size_t before = steps.size();
      for (const Eraser erase : features) {
        if (auto step = erase(reader, user.app, user.user_id)) steps.push_back(std::move(*step));
      }
      if (steps.size() == before) steps.push_back(note_erased(user, reader.now()));
    }
    return steps;
  };
  return {"close_accounts", store::taking_steps(store, next_steps), Millis{500}, {&users}};
}

}  // namespace laisee::wallet
