#include "api/http.h"

#include <boost/beast/core/string.hpp>

namespace laisee::api {

std::string_view HttpRequest::bearer() const {
  constexpr std::string_view kScheme = "Bearer ";
  const std::string_view value = authorization;
  if (!boost::beast::iequals(value.substr(0, kScheme.size()), kScheme)) return {};
  return value.substr(std::min(value.find_first_not_of(' ', kScheme.size()), value.size()));
}

std::string Endpoint::authority() const {
  return host.contains(':') ? fmt::format("[{}]:{}", host, port) : fmt::format("{}:{}", host, port);
}

}  // namespace laisee::api
