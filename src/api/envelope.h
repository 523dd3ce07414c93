#pragma once

#include "api/http.h"
#include "api/shape.h"

// {code, message, request_id, data}
namespace laisee::api {

HttpResponse success_response(std::string_view request_id, const pb::Message& data);
HttpResponse refusal_response(std::string_view request_id, const Refusal& refusal);

}  // namespace laisee::api
