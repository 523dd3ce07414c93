#include "events/events.h"
#include "wallet/ledger.h"
#include "wallet/operations.h"

namespace laisee::wallet {
namespace {

constexpr Code kAlreadyReversed{"ALREADY_REVERSED", 409};

Cause backend_cause(const api::Call& call, std::string_view biz_type, const v1::Movement& movement) {
  return {biz_type, "backend", {}, call.caller.principal->actor, movement.label(), movement.reason()};
}

// The event for the transaction's first entry.
v1::Event event_of(store::Txn& txn, const Transaction& transaction) {
  const Entry& entry = *txn.find(entries, {transaction.id()});
  v1::Event event;
  event.set_transaction_id(transaction_text(entry.transaction_id));
  event.set_command_id(entry.command_id);
  event.set_user_id(raw(entry.user_id));
  event.set_asset(entry.asset);
  event.set_scope(entry.scope);
  event.set_amount(std::abs(entry.delta));
  event.set_delta(entry.delta);
  event.set_balance_after(entry.balance_after);
  event.set_label(entry.label);
  event.set_reason(entry.reason);
  return event;
}

Result<v1::BalanceChange> change_balance(store::Txn& txn, const Holding& holding, Coins delta, Cause cause,
                                         std::string_view event_type) {
  Transaction transaction(txn, std::move(cause));
  const Result<Coins> balance = transaction.post(holding, delta);
  LAISEE_TRY(balance);
  v1::Event event = event_of(txn, transaction);
  events::emit(txn, holding.app, event_type, event);
  v1::BalanceChange change;
  change.set_transaction_id(transaction_text(transaction.id()));
  change.set_balance_after(*balance);
  *change.mutable_payouts() = std::move(transaction.payouts);
  return change;
}

Holding holding_of(const api::Call& call, std::int64_t user, const v1::Movement& movement) {
  return {call.app(), UserId{user}, movement.asset(), movement.scope()};
}

struct Credit : api::Write<v1::CreditRequest, v1::BalanceChange> {
  Holding holding = holding_of(call, request.user_id(), request.movement());

  void want(store::Wants& wants) const { wallet::want(wants, holding); }

  Result<Response> run(store::Txn& txn) const {
    return change_balance(txn, holding, request.movement().amount(), backend_cause(call, "credit", request.movement()),
                          "wallet.credited");
  }
};

struct Debit : api::Write<v1::DebitRequest, v1::BalanceChange> {
  Holding holding = holding_of(call, request.user_id(), request.movement());

  void want(store::Wants& wants) const { wallet::want(wants, holding); }

  Result<Response> run(store::Txn& txn) const {
    LAISEE_TRY(require_active(txn, holding.app, holding.user));
    return change_balance(txn, holding, -request.movement().amount(), backend_cause(call, "debit", request.movement()),
                          "wallet.debited");
  }
};

struct Adjust : api::Write<v1::AdjustRequest, v1::BalanceChange> {
  Holding holding{call.app(), UserId{request.user_id()}, request.asset(), request.scope()};
  api::Cost cost = one_reward(request.asset(), std::abs(request.delta()));

  void want(store::Wants& wants) const { wallet::want(wants, holding); }

  Result<Response> run(store::Txn& txn) {
    v1::Balance balance;
    balance.set_asset(request.asset());
    balance.set_scope(request.scope());
    balance.set_amount(balance_of(txn, holding));
    note_before(balance);
    return change_balance(txn, holding, request.delta(),
                          {"adjustment", "operator", {}, call.caller.principal->actor, "", request.reason()},
                          "wallet.adjusted");
  }
};

struct Transfer : api::Write<v1::TransferRequest, v1::TransferResponse> {
  Holding from = holding_of(call, request.from_user_id(), request.movement());
  Holding to = holding_of(call, request.to_user_id(), request.movement());

  [[nodiscard]] Status prepare() const {
    if (from.user == to.user) return refuse(kInvalidArgument, "from_user_id and to_user_id must differ");
    return {};
  }

  void want(store::Wants& wants) const {
    wallet::want(wants, from);
    wallet::want(wants, to);
  }

  Result<Response> run(store::Txn& txn) const {
    LAISEE_TRY(require_active(txn, from.app, from.user));
    const v1::Movement& movement = request.movement();
    Transaction transaction(
        txn, {"transfer", kAccountKind, {}, std::to_string(raw(to.user)), movement.label(), movement.reason()});
    const Result<Coins> from_balance = transaction.post(from, -movement.amount());
    LAISEE_TRY(from_balance);
    transaction.cause.counterparty = std::to_string(raw(from.user));
    const Result<Coins> to_balance = transaction.post(to, movement.amount());
    LAISEE_TRY(to_balance);

    v1::Event event = event_of(txn, transaction);
    event.set_to_user_id(raw(to.user));
    events::emit(txn, from.app, "wallet.transferred", event);
    Response response;
    response.set_transaction_id(transaction_text(transaction.id()));
    response.set_from_balance_after(*from_balance);
    response.set_to_balance_after(*to_balance);
    return response;
  }
};

struct Reverse : api::Write<v1::ReverseRequest, v1::ReverseResponse> {
  Id original = parse_id("tx_", request.transaction_id()).value_or(Id{});

  // What can be reversed has one entry, or two with adjacent ids.
  [[nodiscard]] std::vector<const Entry*> legs(store::RowSource& source) const {
    std::vector<const Entry*> found;
    for (const std::uint64_t leg : {0, 1}) {
      const Entry* entry = source.find(entries, {static_cast<std::uint64_t>(original) + leg});
      if (entry != nullptr && entry->app == call.app() && entry->transaction_id == original) found.push_back(entry);
    }
    return found;
  }

  void want(store::Wants& wants) const {
    for (const Entry* leg : legs(wants)) wallet::want(wants, {leg->app, leg->user_id, leg->asset, leg->scope});
    wants.add(reversals, {original});
  }

  Result<Response> run(store::Txn& txn) const {
    const std::vector<const Entry*> found = legs(txn);
    if (found.empty()) return refuse(kNotFound, "there is no transaction with this transaction_id");
    const Entry& first = *found.front();
    if (first.biz_type != "credit" && first.biz_type != "debit" && first.biz_type != "transfer") {
      return refuse(kInvalidArgument, "only a credit, debit or transfer can be reversed, and this is a {}",
                    first.biz_type);
    }
    if (const Reversal* done = txn.find(reversals, {original})) {
      return refuse(kAlreadyReversed, "this transaction was reversed by {}", transaction_text(done->reversed_by));
    }
    Response response;
    Transaction transaction(txn, {"reversal", first.counterparty_kind, original, "", first.label, request.reason()});
    for (const Entry* leg : found) {
      transaction.cause.counterparty = leg->counterparty;
      LAISEE_TRY(transaction.post({leg->app, leg->user_id, leg->asset, leg->scope}, -leg->delta));
      const Entry& written = *txn.find(entries, {raw(transaction.id()) + response.entries_size()});
      *response.add_entries() = describe(written, call.caller.audience);
    }
    txn.put(reversals, {original, transaction.id()});

    v1::Event event = event_of(txn, transaction);
    event.set_reversed_transaction_id(request.transaction_id());
    if (found.size() == 2) event.set_to_user_id(raw(found.back()->user_id));
    events::emit(txn, call.app(), "wallet.reversed", event);
    response.set_transaction_id(transaction_text(transaction.id()));
    return response;
  }
};

}  // namespace

void serve_movements(api::Registry& registry) {
  registry.write<Credit>();
  registry.write<Debit>();
  registry.write<Adjust>();
  registry.write<Transfer>();
  registry.write<Reverse>();
}

}  // namespace laisee::wallet
