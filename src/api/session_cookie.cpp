#include "api/session_cookie.h"

#include <ranges>

#include "api/caller.h"
#include "laisee/v1/operators.pb.h"

namespace laisee::api {
namespace {

constexpr std::string_view kCookie = "laisee_session=";

// SameSite alone would trust a sibling subdomain. Browsers send Sec-Fetch-Site to secure origins only.
bool is_same_origin(const HttpRequest& request) {
  if (!request.fetch_site.empty()) return request.fetch_site == "same-origin" || request.fetch_site == "none";
  return request.origin.empty() || request.origin.ends_with("://" + request.host);
}

}  // namespace

std::string_view session_of(const HttpRequest& request) {
  if (request.cookie.empty() || !is_same_origin(request)) return {};
  for (const auto part : std::views::split(std::string_view(request.cookie), ';')) {
    std::string_view pair(part.begin(), part.end());
    pair.remove_prefix(std::min(pair.find_first_not_of(' '), pair.size()));
    if (pair.starts_with(kCookie)) return pair.substr(kCookie.size());
  }
  return {};
}

std::string take_session_cookie(pb::Message& answer, const HttpExchange& exchange) {
  if (answer.GetDescriptor() != v1::SessionResponse::descriptor()) return {};
  auto& response = static_cast<v1::SessionResponse&>(answer);
  if (!response.has_session()) return {};
  const bool secure = exchange.encrypted || exchange.request.forwarded_proto.starts_with("https") ||
                      exchange.request.origin.starts_with("https:");
  std::string line =
      fmt::format("Set-Cookie: {}{}; Path=/api/v1/admin; Max-Age={}; HttpOnly; SameSite=Strict{}\r\n", kCookie,
                  response.session(), response.session().empty() ? 0 : kSessionLife.count(), secure ? "; Secure" : "");
  response.clear_session();
  return line;
}

}  // namespace laisee::api
