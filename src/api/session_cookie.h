#pragma once

#include "api/http.h"
#include "api/shape.h"

// Over HTTP, an operator's session travels in a cookie that scripts cannot read.
namespace laisee::api {

// Empty if there is none, or if the request comes from another origin's page.
std::string_view session_of(const HttpRequest& request);

// Moves the session out of an answer that has one, into a Set-Cookie line. Otherwise returns nothing.
std::string take_session_cookie(pb::Message& answer, const HttpExchange& exchange);

}  // namespace laisee::api
