#pragma once

#include <functional>

#include "api/caller.h"
#include "api/crowding.h"
#include "api/shape.h"
#include "core/clock.h"

namespace laisee::api {

class Call;
using CallPtr = std::shared_ptr<Call>;
using Handler = std::function<void(const CallPtr&)>;

// An RPC of the contract, and what serves it.
struct Operation {
  const pb::MethodDescriptor* method;
  const v1::Operation* options;
  const Shape* request_shape;
  const pb::Message* request_prototype;
  Handler handler;
};

// Every RPC, still without its handler.
std::vector<Operation> contract_operations();

std::string new_request_id();

template <class Response>
Result<MessagePtr> as_message(Result<Response> outcome) {
  if (!outcome) return std::unexpected(std::move(outcome.error()));
  return std::make_unique<Response>(std::move(*outcome));
}

// One request, from when it is understood until it is answered, whatever it came by.
class Call {
 public:
  using Respond = std::move_only_function<void(Result<MessagePtr>)>;

  Call(const Operation& called, std::string id)
      : operation(called), request_id(std::move(id)), request(called.request_prototype->New()) {}

  // Once, from any thread.
  void answer(Result<MessagePtr> outcome) { std::exchange(respond, nullptr)(std::move(outcome)); }

  template <class Response>
  void answer(Result<Response> outcome) {
    answer(as_message(std::move(outcome)));
  }

  [[nodiscard]] AppId app() const { return caller.app; }
  [[nodiscard]] UserId user() const { return caller.player.user; }

  const Operation& operation;
  const std::string request_id;
  MessagePtr request;
  Caller caller;
  Respond respond;
  InFlight in_flight;
};

// Counts and logs a request that has been answered. `operation` is null if there was none.
void record_answer(const Operation* operation, std::string_view request_id, const Refusal* refusal,
                   Steady::time_point started);

}  // namespace laisee::api
