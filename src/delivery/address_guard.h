#pragma once

#include "core/address.h"
#include "core/refusal.h"

namespace laisee::delivery {

// Which addresses an operator's URL may make the server call.
struct AddressGuard {
  bool allow_private = false;

  [[nodiscard]] Status check(const Address& address) const;
  // For a URL whose host is an address or "localhost". Other names are checked as they resolve.
  [[nodiscard]] Status check_host(std::string_view host) const;
};

struct Url {
  std::string scheme;
  // Addresses are in their usual spelling, however they were written.
  std::string host;
  std::string port;
  std::string path;
};

// Refuses a URL with another scheme, or with a password in it.
Result<Url> parse_url(const std::string& text, std::initializer_list<std::string_view> schemes);

}  // namespace laisee::delivery
