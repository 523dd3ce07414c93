#pragma once

#include "api/http.h"
#include "api/registry.h"
#include "api/routes.h"

namespace laisee::api {

struct HttpPolicy {
  Networks trusted_proxies;
  // "*" allows any.
  std::vector<std::string> cors_origins;
};

// The client's address: the peer's, or the last one in X-Forwarded-For that no trusted proxy has.
std::string client_address(const HttpExchange& exchange, const Networks& trusted_proxies);

// Turns HTTP requests into calls, and their answers into responses.
class HttpFront final : public HttpHandler {
 public:
  using Page = std::function<void(const ExchangePtr&)>;

  // Every operation must have its handler by now.
  HttpFront(Registry& registry, Authenticator& authenticator, HttpPolicy policy);

  // Serves GET for a path outside the contract, or for all below it if it ends with "*".
  void mount(std::string path, Page page) { pages_.emplace(std::move(path), std::move(page)); }
  void reject(const ExchangePtr& exchange, const Refusal& refused);
  // Makes /readyz fail from now on.
  void withdraw() { withdrawn_ = true; }

  void handle(const ExchangePtr& exchange) override;
  std::size_t body_bytes_max(const HttpRequest& request) override;
  HttpResponse refusal(const HttpRequest& request, const Refusal& refused) override;

 private:
  struct Pending;

  void mount_own_pages();

  Status start_call(const ExchangePtr& exchange, const Pending& pending);
  static Status fill_request(Call& call, HttpRequest& request, const Target& target);
  HttpResponse render(const HttpExchange& exchange, const Pending& pending, const Result<MessagePtr>& outcome);
  [[nodiscard]] std::string cors_headers(const HttpRequest& request) const;

  Registry& registry_;
  Authenticator& authenticator_;
  HttpPolicy policy_;
  Router router_;
  std::map<std::string, Page, std::less<>> pages_;
  std::atomic<bool> withdrawn_ = false;
};

}  // namespace laisee::api
