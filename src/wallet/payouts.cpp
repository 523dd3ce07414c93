#include "wallet/payouts.h"

#include "api/messages.h"
#include "wallet/ledger.h"
#include "wallet/operations.h"

namespace laisee::wallet {
namespace {

constexpr Code kPayoutNotStuck{"PAYOUT_NOT_STUCK", 409};

Result<Payout> find_stuck(store::Txn& txn, AppId app, Id id) {
  const Payout* payout = txn.find(payouts, {id});
  if (payout == nullptr || payout->app != app) return refuse(kNotFound, "there is no payout with this payout_id");
  if (payout->state != PayoutState::failed && payout->state != PayoutState::unknown) {
    return refuse(kPayoutNotStuck, "only a failed or unknown payout can be changed, and this one is {}",
                  status_text(payout->state));
  }
  return *payout;
}

Result<Payout> mark_delivered(store::Txn& txn, AppId app, Id id) {
  Result<Payout> payout = find_stuck(txn, app, id);
  LAISEE_TRY(payout);
  payout->settle(PayoutState::delivered, txn.now());
  txn.put(payouts, *payout);
  return payout;
}

template <class Request, Result<Payout> (*Change)(store::Txn&, AppId, Id)>
struct Resolve : api::Write<Request, v1::PayoutResponse> {
  Id id = parse_id(kPayoutPrefix, this->request.payout_id()).value_or(Id{});
  api::Cost cost{};

  void want(store::Wants& wants) const { wants.add(payouts, {id}); }

  Result<v1::PayoutResponse> run(store::Txn& txn) {
    const Payout* stored = txn.find(payouts, {id});
    const Result<Payout> changed = Change(txn, this->call.app(), id);
    LAISEE_TRY(changed);
    this->note_before(describe(*stored, true));
    cost = one_reward(stored->asset, changed->state == PayoutState::pending ? stored->amount : 0);
    v1::PayoutResponse response;
    *response.mutable_payout() = describe(*changed, true);
    return response;
  }
};

Result<v1::ListPayoutsResponse> list_payouts(const api::Call& call, const v1::ListPayoutsRequest& request,
                                             store::Reader& reader) {
  // Nearly all are delivered, so the newest of them are found sooner without an index than by sorting one.
  const bool most = request.status() == "delivered" && request.user_id() == 0;
  store::Sql where(most ? "WHERE app + 0 = ?" : "WHERE app = ?", {call.app()});
  where.filter("user_id = ?", request.user_id()).filter("asset = ?", request.asset());
  if (!request.status().empty()) {
    std::vector<std::int64_t> states;
    for (std::int64_t state = 0; state <= raw(PayoutState::cancelled); ++state) {
      if (status_text(PayoutState{state}) == request.status()) states.push_back(state);
    }
    where.add("AND state IN", {}).list(states);
  }
  v1::ListPayoutsResponse response;
  for (const Payout& payout :
       api::Page(request.paging()).select(reader, payouts, where, "id DESC", *response.mutable_paging())) {
    *response.add_items() = describe(payout, true);
  }
  return response;
}

}  // namespace

std::string_view status_text(PayoutState state) {
  constexpr std::array kNames{"pending", "pending", "delivered", "failed", "unknown", "cancelled"};
  return kNames.at(raw(state));
}

v1::Payout describe(const Payout& payout, bool for_operator) {
  v1::Payout described;
  described.set_payout_id(format_id(kPayoutPrefix, payout.id));
  described.set_user_id(raw(payout.user_id));
  described.set_asset(payout.asset);
  described.set_scope(payout.scope);
  described.set_amount(payout.amount);
  described.set_status(std::string(status_text(payout.state)));
  described.set_transaction_id(transaction_text(payout.transaction_id));
  described.set_biz_type(payout.biz_type);
  described.set_created_at_ms(epoch_ms(payout.created_at));
  if (for_operator) {
    described.set_attempts(static_cast<std::int32_t>(payout.attempts));
    described.set_last_error(payout.last_error);
  }
  return described;
}

store::Sql stuck_payouts(AppId app) {
  return {"SELECT id FROM payouts WHERE app = ? AND state IN (?, ?)", {app, PayoutState::failed, PayoutState::unknown}};
}

std::map<Id, std::string> stuck_reasons(store::Reader& reader, const std::vector<Id>& ids) {
  std::map<Id, std::string> reasons;
  if (ids.empty()) return reasons;
  for (const Payout& payout : reader.select(
           payouts,
           store::Sql("WHERE state IN (?, ?) AND id IN", {PayoutState::failed, PayoutState::unknown}).list(ids))) {
    reasons[payout.id] = fmt::format("its payout is {}: {}", status_text(payout.state), payout.last_error);
  }
  return reasons;
}

Result<Payout> reissue(store::Txn& txn, AppId app, Id payout_id) {
  Result<Payout> payout = find_stuck(txn, app, payout_id);
  LAISEE_TRY(payout);
  payout->state = PayoutState::pending;
  payout->due_at = txn.now();
  txn.put(payouts, *payout);
  return payout;
}

void serve_payouts(api::Registry& registry) {
  registry.read(list_payouts);
  registry.write<Resolve<v1::ReissuePayoutRequest, reissue>>();
  registry.write<Resolve<v1::MarkPayoutDeliveredRequest, mark_delivered>>();
}

}  // namespace laisee::wallet
