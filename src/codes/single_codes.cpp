#include "api/registry.h"
#include "codes/batch.h"
#include "codes/operations.h"

namespace laisee::codes {
namespace {

template <class Request>
struct InspectCode : api::Write<Request, v1::CodeResponse> {
  const Keyring& keys;
  TypedCode code{keys, this->call.app(), this->request.code(), -1};

  void want(store::Wants& wants) const {
    const auto [batch, number] = locate(wants, this->call.app(), code);
    const Mark* mark = batch != nullptr ? wants.find(marks, {batch->id, number}) : nullptr;
    if (mark != nullptr) wants.add_range(redemptions, {batch->app, mark->user_id, batch->family});
  }

  Result<v1::CodeResponse> run(store::Txn& txn) const {
    const auto [batch, number] = locate(txn, this->call.app(), code);
    if (batch == nullptr) return invalid_code();
    if constexpr (std::same_as<Request, v1::DisableCodeRequest>) LAISEE_TRY(disable_code(txn, *batch, number));
    const Mark* mark = txn.find(marks, {batch->id, number});
    v1::CodeResponse response;
    response.set_batch_id(batch_text(batch->id));
    response.set_number(number);
    const bool used = mark != nullptr && mark->redemption_id != Id{};
    response.set_status(used ? "used" : mark != nullptr || !check_current(*batch) ? "invalid" : "unused");
    for (const Redemption* redemption :
         used ? txn.range(redemptions, {batch->app, mark->user_id, batch->family}) : std::vector<const Redemption*>{}) {
      if (redemption->id == mark->redemption_id) *response.mutable_redemption() = describe(*redemption);
    }
    return response;
  }

  static Status disable_code(store::Txn& txn, Batch batch, std::int64_t number) {
    const Mark* mark = txn.find(marks, {batch.id, number});
    if (mark != nullptr && mark->redemption_id != Id{})
      return refuse(kCodeUsed, "this code has been used: roll its player back instead");
    if (mark != nullptr || !check_current(batch)) return {};
    txn.put(marks, {batch.id, number, {}, {}});
    ++batch.invalid_count;
    save(txn, batch);
    return {};
  }
};

}  // namespace

void serve_single_codes(api::Registry& registry) {
  const auto keys = std::cref(registry.store().keys());
  registry.write<InspectCode<v1::LookUpCodeRequest>>(keys);
  registry.write<InspectCode<v1::DisableCodeRequest>>(keys);
}

}  // namespace laisee::codes
