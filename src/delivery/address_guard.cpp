#include "delivery/address_guard.h"

#include <curl/curl.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>

namespace laisee::delivery {

Status AddressGuard::check(const Address& address) const {
  if (address.is_reserved())
    return refuse(kInvalidArgument, "{} is a link-local, metadata or reserved address, which is never allowed",
                  address.text());
  if (address.is_private() && !allow_private) {
    return refuse(kInvalidArgument,
                  "{} is a private address: start laisee with --allow-private-destinations to allow it",
                  address.text());
  }
  return {};
}

Status AddressGuard::check_host(std::string_view host) const {
  const auto address = Address::parse(host == "localhost" || host.ends_with(".localhost") ? "127.0.0.1" : host);
  return address ? check(*address) : Status{};
}

// curl reads it, because curl's reading is the one that will be called.
Result<Url> parse_url(const std::string& text, std::initializer_list<std::string_view> schemes) {
  const std::unique_ptr<CURLU, void (*)(CURLU*)> parsed(curl_url(), curl_url_cleanup);
  const auto part = [&](CURLUPart which) {
    char* value = nullptr;
    curl_url_get(parsed.get(), which, &value, 0);
    const std::unique_ptr<char, void (*)(void*)> owned(value, curl_free);
    return std::string(value != nullptr ? value : "");
  };
  const bool valid = curl_url_set(parsed.get(), CURLUPART_URL, text.c_str(), CURLU_NON_SUPPORT_SCHEME) == CURLUE_OK;
  Url url{part(CURLUPART_SCHEME),
          boost::to_lower_copy(boost::trim_copy_if(part(CURLUPART_HOST), boost::is_any_of("[]."))),
          part(CURLUPART_PORT), part(CURLUPART_PATH)};
  if (!valid || url.host.empty() || std::ranges::count(schemes, url.scheme) == 0) {
    return refuse(kInvalidArgument, "url must start with {}:// and name a host", fmt::join(schemes, ":// or "));
  }
  if (!part(CURLUPART_USER).empty() || !part(CURLUPART_PASSWORD).empty()) {
    return refuse(kInvalidArgument, "url may not hold a user or password, because every operator can read it");
  }
  return url;
}

}  // namespace laisee::delivery
