#include "api/envelope.h"

#include "api/json_writer.h"

namespace laisee::api {
namespace {

std::string open_envelope(std::string_view code, std::string_view message, std::string_view request_id) {
  std::string json;
  json.reserve(400);
  json.append(R"({"code":")").append(code).append(R"(","message":)");
  append_json(json, message);
  json.append(R"(,"request_id":")").append(request_id).append(R"(","data":)");
  return json;
}

}  // namespace

HttpResponse success_response(std::string_view request_id, const pb::Message& data) {
  HttpResponse response{.body = open_envelope("OK", "", request_id)};
  append_json(response.body, data);
  response.body += '}';
  return response;
}

HttpResponse refusal_response(std::string_view request_id, const Refusal& refusal) {
  HttpResponse response{.status = refusal.code.http_status,
                        .body = open_envelope(refusal.code.name, refusal.message, request_id)};
  response.body += "null}";
  if (refusal.retry_after.count() > 0)
    response.headers = fmt::format("Retry-After: {}\r\n", refusal.retry_after.count());
  if (refusal.code == kUnauthenticated) response.headers += "WWW-Authenticate: Bearer\r\n";
  return response;
}

}  // namespace laisee::api
