#pragma once

#include "api/shape.h"
#include "core/refusal.h"

namespace laisee::api {

enum class Sender {
  // Unknown fields, and those that only a token or a backend may give, are ignored.
  player,
  // Unknown fields are refused, because a typo would change what is paid.
  trusted,
};

// Fills a request from a JSON body, and from the texts of a path and a query. It checks types only:
// see `validate` for the rest.
class RequestReader {
 public:
  RequestReader(pb::Message& request, Sender sender);

  // An empty body counts as {}.
  Status read_json(std::string_view body);
  // For trusted senders, it must agree with what the body said.
  Status read_text(std::string_view name, std::string_view text);

 private:
  pb::Message& request_;
  const Shape& shape_;
  Sender sender_;
};

}  // namespace laisee::api
