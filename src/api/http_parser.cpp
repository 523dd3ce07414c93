#include "api/http_parser.h"

namespace laisee::api {
namespace {

struct KeptHeader {
  std::string_view name;
  std::string HttpRequest::* value;
};

constexpr std::array kKeptHeaders{
    KeptHeader{"Authorization", &HttpRequest::authorization},
    KeptHeader{"X-App-Code", &HttpRequest::app_code},
    KeptHeader{"X-Device-Id", &HttpRequest::device_id},
    KeptHeader{"X-Forwarded-For", &HttpRequest::forwarded_for},
    KeptHeader{"X-Forwarded-Proto", &HttpRequest::forwarded_proto},
    KeptHeader{"Host", &HttpRequest::host},
    KeptHeader{"Origin", &HttpRequest::origin},
    KeptHeader{"Sec-Fetch-Site", &HttpRequest::fetch_site},
    KeptHeader{"Cookie", &HttpRequest::cookie},
    KeptHeader{"Expect", &HttpRequest::expect},
    KeptHeader{"Sec-WebSocket-Key", &HttpRequest::websocket_key},
    KeptHeader{"Sec-WebSocket-Version", &HttpRequest::websocket_version},
};

void reuse(std::string& text) {
  constexpr std::size_t kKeptBytesMax = 1024;
  text.clear();
  if (text.capacity() > kKeptBytesMax) text.shrink_to_fit();
}

}  // namespace

HttpParser::HttpParser(HttpRequest& request) : request_(request) {
  header_limit(kHeaderBytesMax);
  // The limit depends on the route, so the session checks it.
  body_limit(std::numeric_limits<std::uint64_t>::max());
  for (const KeptHeader& header : kKeptHeaders) reuse(request_.*header.value);
  for (std::string* text : {&request_.method, &request_.target, &request_.body}) reuse(*text);
}

void HttpParser::on_request_impl(boost::beast::http::verb /*verb*/, Text method, Text target, int version,
                                 Error& /*error*/) {
  head_bytes_ += method.size() + target.size();
  request_.method.assign(method.data(), method.size());
  request_.target.assign(target.data(), target.size());
  version_ = version;
}

void HttpParser::on_field_impl(boost::beast::http::field /*field*/, Text name, Text value, Error& /*error*/) {
  // Trailers come after the body, and a proxy has not vouched for them.
  if (is_header_done()) return;
  for (const KeptHeader& header : kKeptHeaders) {
    if (name.size() != header.name.size() || !boost::beast::iequals(name, header.name)) continue;
    // A repeated header means the same as one with a list.
    std::string& kept = request_.*header.value;
    head_bytes_ += value.size();
    kept.append(kept.empty() ? "" : ",").append(value.data(), value.size());
  }
}

std::size_t HttpParser::on_body_impl(Text body, Error& /*error*/) {
  request_.body.append(body.data(), body.size());
  return body.size();
}

}  // namespace laisee::api
