#include "access/directory.h"
#include "api/messages.h"
#include "events/events.h"
#include "wallet/ledger.h"
#include "wallet/operations.h"

namespace laisee::wallet {
namespace {

v1::UserResponse show_user(store::RowSource& source, AppId app, std::int64_t user_id) {
  v1::UserResponse response;
  *response.mutable_user() = describe(user_of(source, app, UserId{user_id}));
  return response;
}

Result<v1::UserResponse> get_user(const api::Call& call, const v1::GetUserRequest& request, store::Reader& reader) {
  return show_user(reader, call.app(), request.user_id());
}

struct UpdateUser : api::Write<v1::UpdateUserRequest, v1::UserResponse> {
  UserId id{request.user().user_id()};

  void want(store::Wants& wants) const { want_user(wants, call.app(), id); }

  Result<Response> run(store::Txn& txn) {
    if (is_closed(txn, call.app(), id)) return access::account_closed();
    Response response = show_user(txn, call.app(), raw(id));
    v1::User& user = *response.mutable_user();
    note_before(user);
    const bool was_frozen = user.frozen();
    LAISEE_TRY(api::apply_update(request, request.user(), user));
    txn.put(users, {call.app(), id, user.frozen(), user.reason()});
    if (user.frozen() != was_frozen) {
      v1::Event event;
      event.set_user_id(raw(id));
      event.set_reason(user.reason());
      events::emit(txn, call.app(), user.frozen() ? "user.frozen" : "user.thawed", event);
    }
    return response;
  }
};

}  // namespace

v1::User describe(const User& user) {
  v1::User described;
  described.set_user_id(raw(user.user_id));
  described.set_frozen(user.frozen);
  described.set_reason(user.reason);
  if (user.is_closed()) described.set_closed_at_ms(epoch_ms(user.closed_at));
  if (user.erased_at != Instant{}) described.set_erased_at_ms(epoch_ms(user.erased_at));
  return described;
}

void serve_users(api::Registry& registry) {
  registry.read(get_user);
  registry.write<UpdateUser>();
}

}  // namespace laisee::wallet
