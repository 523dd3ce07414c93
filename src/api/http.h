#pragma once

#include <functional>
#include <memory>

#include "core/address.h"
#include "core/clock.h"
#include "core/refusal.h"
#include "core/types.h"

// HTTP as the rest of laisee sees it, without the library behind it.
namespace laisee::api {

// Anyone may send this much.
inline constexpr std::size_t kSmallBodyBytes = std::size_t{64} * 1024;

// Only the headers that laisee reads are kept. Each is empty if it was not sent.
struct HttpRequest {
  std::string method;
  std::string target;
  std::string authorization;
  std::string app_code;
  std::string device_id;
  std::string forwarded_for;
  std::string forwarded_proto;
  std::string host;
  std::string origin;
  std::string fetch_site;
  std::string cookie;
  std::string expect;
  std::string websocket_key;
  std::string websocket_version;
  std::string body;

  [[nodiscard]] std::string_view path() const { return std::string_view(target).substr(0, target.find('?')); }
  // The credential of an "Authorization: Bearer" header.
  [[nodiscard]] std::string_view bearer() const;
};

struct HttpResponse {
  // Gets the next piece of the body and whether it is the last, from any thread. A refusal cuts the
  // connection, so that the client cannot take a part for the whole.
  using Deliver = std::function<void(Result<std::string> piece, bool last)>;

  int status = 200;
  std::string_view content_type = "application/json";
  // More header lines, each ending with CRLF.
  std::string headers{};
  std::string body{};
  // If set, the body goes on, and this is called whenever the client is ready for more.
  std::function<void(Deliver)> more{};
};

// An open WebSocket. Thread-safe.
class Socket {
 public:
  virtual ~Socket() = default;
  // A reader that falls far behind is dropped.
  virtual void send(std::shared_ptr<const std::string> text) = 0;
  // After what was sent before.
  virtual void close(std::string reason) = 0;
};

// Called on the connection's thread, so it must not wait.
class SocketListener {
 public:
  virtual ~SocketListener() = default;
  virtual void opened(std::shared_ptr<Socket> socket) = 0;
  virtual void received(std::string_view text) = 0;
  virtual void closed() = 0;
};

// A request that is waiting for its response.
class HttpExchange {
 public:
  virtual ~HttpExchange() = default;

  // Once, from any thread. `build` runs on the connection's.
  virtual void respond(std::move_only_function<HttpResponse()> build) = 0;
  // Instead of responding, on the connection's thread.
  virtual void upgrade(std::shared_ptr<SocketListener> listener) = 0;

  HttpRequest request;
  std::optional<Address> peer;
  std::string peer_text;
  bool encrypted = false;
};

using ExchangePtr = std::shared_ptr<HttpExchange>;

// Called on a connection's thread, so it must not wait.
class HttpHandler {
 public:
  virtual ~HttpHandler() = default;
  virtual void handle(const ExchangePtr& exchange) = 0;
  // Asked before a body of more than kSmallBodyBytes is read.
  virtual std::size_t body_bytes_max(const HttpRequest& request) = 0;
  // The response for a request that cannot be read.
  virtual HttpResponse refusal(const HttpRequest& request, const Refusal& refusal) = 0;
};

// Where to listen. Without a certificate there is no TLS.
struct Endpoint {
  std::string host;
  std::uint16_t port = 0;
  std::string certificate_file;
  std::string key_file;

  // "HOST:PORT"
  [[nodiscard]] std::string authority() const;
};

}  // namespace laisee::api
