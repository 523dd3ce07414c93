#pragma once

#include "api/registry.h"

namespace laisee::cli {

// Calls operations from inside the process, with no credentials, and waits for their answers.
class LocalClient {
 public:
  // As an operator who may do anything in the app.
  LocalClient(api::Registry& registry, AppId app);

  [[nodiscard]] LocalClient as_player(api::Player player) const;

  // By the RPC's name, with its request as JSON.
  template <class Response = api::pb::Message>
  Result<std::shared_ptr<const Response>> call(std::string_view rpc, std::string_view json) const {
    Result<api::MessagePtr> answer = call_untyped(rpc, json);
    LAISEE_TRY(answer);
    return std::shared_ptr<const Response>(&dynamic_cast<const Response&>(*answer->release()));
  }

  // The same, for a call that should succeed. Throws if it does not.
  template <class Response = api::pb::Message>
  std::shared_ptr<const Response> must(std::string_view rpc, std::string_view json) const {
    auto answer = call<Response>(rpc, json);
    if (!answer)
      throw std::runtime_error(
          fmt::format("{}: {}: {} {}", rpc, answer.error().code.name, answer.error().message, answer.error().cause));
    return *answer;
  }

 private:
  [[nodiscard]] Result<api::MessagePtr> call_untyped(std::string_view rpc, std::string_view json) const;

  api::Registry& registry_;
  api::Caller caller_;
};

}  // namespace laisee::cli
