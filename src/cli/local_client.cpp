#include "cli/local_client.h"

#include <future>

#include "api/request_reader.h"
#include "core/ensure.h"

namespace laisee::cli {

LocalClient::LocalClient(api::Registry& registry, AppId app)
    : registry_(registry),
      caller_{.audience = api::Audience::admin,
              .app = app,
              .principal = std::make_shared<const api::Principal>(api::Principal{.actor = "command-line"})} {}

LocalClient LocalClient::as_player(api::Player player) const {
  LocalClient client = *this;
  client.caller_ = {.audience = api::Audience::player, .app = caller_.app, .player = std::move(player)};
  return client;
}

Result<api::MessagePtr> LocalClient::call_untyped(std::string_view rpc, std::string_view json) const {
  const auto call = std::make_shared<api::Call>(registry_.operation_named(rpc), api::new_request_id());
  call->caller = caller_;
  LAISEE_TRY(api::RequestReader(*call->request, api::Sender::trusted).read_json(json));
  std::promise<Result<api::MessagePtr>> promise;
  auto answer = promise.get_future();
  call->respond = [done = std::move(promise)](Result<api::MessagePtr> outcome) mutable {
    done.set_value(std::move(outcome));
  };
  registry_.dispatch(call);
  return answer.get();
}

}  // namespace laisee::cli
