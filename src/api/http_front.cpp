#include "api/http_front.h"

#include <boost/algorithm/string/trim.hpp>
#include <boost/container/small_vector.hpp>
#include <boost/url/parse.hpp>
#include <ranges>

#include "api/download.h"
#include "api/envelope.h"
#include "api/openapi.h"
#include "api/request_reader.h"
#include "api/session_cookie.h"
#include "core/metrics.h"
#include "core/text.h"

namespace laisee::api {
namespace {

constexpr std::size_t kDeviceBytesMax = 128;

Credentials credentials_of(const HttpRequest& request) {
  return {request.bearer(), request.app_code, session_of(request)};
}

void send(const ExchangePtr& exchange, HttpResponse response) {
  exchange->respond([ready = std::move(response)]() mutable { return std::move(ready); });
}

// The field is for gRPC. In a body it could only disagree with the header.
Status check_app_code(const Call& call, std::string_view header) {
  const Field* field = call.operation.request_shape->app_code;
  if (field == nullptr || call.caller.audience == Audience::player) return {};
  const std::string stated = call.request->GetReflection()->GetString(*call.request, field->descriptor);
  if (stated.empty() || stated == header) return {};
  return refuse(kInvalidArgument, "over HTTP, name the app in the header X-App-Code");
}

}  // namespace

struct HttpFront::Pending {
  std::string request_id;
  Steady::time_point started;
  const Route* route = nullptr;
  // Kept for a download only.
  CallPtr call{};
};

std::string client_address(const HttpExchange& exchange, const Networks& trusted_proxies) {
  std::string_view rest = exchange.request.forwarded_for;
  if (rest.empty()) return exchange.peer_text;
  std::optional<Address> client = exchange.peer;
  while (!rest.empty() && client && trusted_proxies.contain(*client)) {
    const std::size_t comma = rest.rfind(',');
    const std::string hop = boost::trim_copy(std::string(rest.substr(comma + 1)));
    rest = rest.substr(0, comma == std::string_view::npos ? 0 : comma);
    // Some proxies add the port.
    const auto with_port = boost::urls::parse_authority(hop);
    client = Address::parse(with_port ? with_port->host_address() : hop);
  }
  return client ? client->text() : exchange.peer_text;
}

HttpFront::HttpFront(Registry& registry, Authenticator& authenticator, HttpPolicy policy)
    : registry_(registry), authenticator_(authenticator), policy_(std::move(policy)), router_(registry.operations()) {
  mount_own_pages();
}

void HttpFront::mount_own_pages() {
  mount("/healthz", [](const ExchangePtr& exchange) { send(exchange, {.body = R"({"status":"alive"})"}); });
  mount("/readyz", [this](const ExchangePtr& exchange) {
    if (withdrawn_ || !registry_.store().healthy() || !authenticator_.is_current()) {
      return reject(exchange, unavailable("not ready").error());
    }
    send(exchange, {.body = R"({"status":"ready"})"});
  });
  mount("/openapi.json", [this, document = openapi_document(router_.routes())](const ExchangePtr& exchange) {
    send(exchange, {.headers = cors_headers(exchange->request), .body = document});
  });
  // It skips `admit`, because metrics matter most while the database is away.
  mount("/metrics", [this](const ExchangePtr& exchange) {
    const auto caller = authenticator_.authenticate(credentials_of(exchange->request), Audience::backend);
    if (!caller) return reject(exchange, caller.error());
    if (!caller->has_right("metrics")) return reject(exchange, {kForbidden, "this needs the right \"metrics\""});
    send(exchange, {.content_type = "text/plain; version=0.0.4; charset=utf-8", .body = metrics::render()});
  });
}

void HttpFront::handle(const ExchangePtr& exchange) {
  const HttpRequest& request = exchange->request;
  if (request.method == "OPTIONS") {
    std::string headers = cors_headers(request);
    if (headers.contains("Allow-Origin")) {
      headers +=
          "Access-Control-Allow-Methods: GET, POST, PUT, DELETE\r\nAccess-Control-Max-Age: 7200\r\n"
          "Access-Control-Allow-Headers: Authorization, Content-Type, X-App-Code, X-Device-Id\r\n";
    }
    return send(exchange, {.headers = std::move(headers), .body = "{}"});
  }
  if (request.method == "GET" || request.method == "HEAD") {
    // Backwards, so that a path comes before the "*" above it.
    for (const auto& [path, page] : std::views::reverse(pages_)) {
      const bool below =
          path.ends_with('*') && request.path().starts_with(std::string_view(path).substr(0, path.size() - 1));
      if (below || request.path() == path) return page(exchange);
    }
  }
  if (Status started = start_call(exchange, {new_request_id(), Steady::now()}); !started)
    reject(exchange, started.error());
}

Status HttpFront::start_call(const ExchangePtr& exchange, const Pending& pending) {
  HttpRequest& request = exchange->request;
  const Result<Target> target = router_.resolve(request.method, request.target);
  LAISEE_TRY(target);
  const Route& route = *target->route;
  const auto call = std::make_shared<Call>(*route.operation, pending.request_id);
  call->respond = [this, exchange,
                   waiting =
                       Pending{pending.request_id, pending.started, &route,
                               route.operation->options->csv() ? call : nullptr}](Result<MessagePtr> outcome) mutable {
    exchange->respond([this, &origin = *exchange, answered = std::move(waiting), result = std::move(outcome)] {
      return render(origin, answered, result);
    });
  };

  Result<Caller> caller = admit(authenticator_, credentials_of(request), route);
  if (!caller) {
    call->answer(std::unexpected(std::move(caller.error())));
    return {};
  }
  call->caller = std::move(*caller);
  call->caller.address = client_address(*exchange, policy_.trusted_proxies);
  if (Status filled = fill_request(*call, request, *target); !filled) {
    call->answer(std::unexpected(std::move(filled.error())));
  } else {
    registry_.dispatch(call);
  }
  return {};
}

Status HttpFront::fill_request(Call& call, HttpRequest& request, const Target& target) {
  const bool from_player = call.caller.audience == Audience::player;
  if (from_player && call.caller.player.device.empty() && !request.device_id.empty()) {
    if (request.device_id.size() > kDeviceBytesMax || !count_characters(request.device_id)) {
      return refuse(kInvalidArgument, "X-Device-Id must be text of at most {} bytes", kDeviceBytesMax);
    }
    call.caller.player.device = request.device_id;
  }

  LAISEE_TRY(read_request(*call.request, from_player ? Sender::player : Sender::trusted, target, request.body));
  return check_app_code(call, request.app_code);
}

HttpResponse HttpFront::render(const HttpExchange& exchange, const Pending& pending,
                               const Result<MessagePtr>& outcome) {
  record_answer(pending.route->operation, pending.request_id, outcome ? nullptr : &outcome.error(), pending.started);
  HttpResponse response;
  if (!outcome) {
    response = refusal_response(pending.request_id, outcome.error());
  } else if (pending.call) {
    response = csv_download(registry_, *pending.call, **outcome);
  } else if (pending.route->bare) {
    response.body = to_json(**outcome);
  } else {
    std::string cookie = take_session_cookie(**outcome, exchange);
    response = success_response(pending.request_id, **outcome);
    response.headers = std::move(cookie);
  }
  response.headers += cors_headers(exchange.request);
  if (pending.route->method == "GET" && !pending.call) response.headers += "Cache-Control: no-store\r\n";
  return response;
}

void HttpFront::reject(const ExchangePtr& exchange, const Refusal& refused) {
  send(exchange, refusal(exchange->request, refused));
}

HttpResponse HttpFront::refusal(const HttpRequest& request, const Refusal& refused) {
  const std::string request_id = new_request_id();
  record_answer(nullptr, request_id, &refused, Steady::now());
  HttpResponse response = refusal_response(request_id, refused);
  response.headers += cors_headers(request);
  return response;
}

std::size_t HttpFront::body_bytes_max(const HttpRequest& request) {
  const Result<Target> target = router_.resolve(request.method, request.target);
  if (!target) return kSmallBodyBytes;
  const Route& route = *target->route;
  if (route.right.empty() || !admit(authenticator_, credentials_of(request), route)) return kSmallBodyBytes;
  const Field* file = route.operation->request_shape->file;
  return file != nullptr ? file->max_bytes() : kBodyBytesMax;
}

std::string HttpFront::cors_headers(const HttpRequest& request) const {
  if (request.origin.empty()) return {};
  const auto allowed = std::ranges::find_if(
      policy_.cors_origins, [&](const std::string& origin) { return origin == "*" || origin == request.origin; });
  if (allowed == policy_.cors_origins.end()) return "Vary: Origin\r\n";
  return fmt::format(
      "Access-Control-Allow-Origin: {}\r\nAccess-Control-Expose-Headers: Retry-After\r\nVary: Origin\r\n", *allowed);
}

}  // namespace laisee::api
