#include "core/address.h"

#include <arpa/inet.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "core/types.h"

namespace laisee {

std::optional<Address> Address::parse(std::string_view text) {
  const std::string as_v6 = (text.contains(':') ? "" : "::ffff:") + std::string(text);
  std::array<unsigned char, 16> bytes{};
  if (inet_pton(AF_INET6, as_v6.c_str(), bytes.data()) != 1) return std::nullopt;
  Bits bits = 0;
  for (const unsigned char byte : bytes) bits = bits << 8 | byte;
  return Address(bits);
}

std::string Address::text() const {
  std::array<unsigned char, 16> bytes{};
  for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = static_cast<unsigned char>(bits_ >> (120 - 8 * i));
  std::array<char, INET6_ADDRSTRLEN> text{};
  return inet_ntop(is_v4() ? AF_INET : AF_INET6, &bytes[is_v4() ? 12 : 0], text.data(), text.size());
}

bool Address::is_loopback() const {
  static const Networks loopback({"127.0.0.0/8", "::1"});
  return loopback.contain(*this);
}

bool Address::is_private() const {
  static const Networks ranges({"10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10", "198.18.0.0/15",
                                "fc00::/7", "fec0::/10", "64:ff9b:1::/48", "2002::/16"});
  return untranslated().is_loopback() || ranges.contain(untranslated()) || is_reserved();
}

bool Address::is_reserved() const {
  // The single addresses are the metadata services of Alibaba Cloud, Azure, AWS and Google Cloud.
  static const Networks ranges({"0.0.0.0/8", "169.254.0.0/16", "192.0.0.0/24", "224.0.0.0/3", "::/96", "fe80::/10",
                                "ff00::/8", "100.100.100.200", "168.63.129.16", "fd00:ec2::254", "fd20:ce::254"});
  return !is_loopback() && ranges.contain(untranslated());
}

Address Address::subscriber() const { return is_v4() ? *this : Address(bits_ >> 64 << 64); }

Address Address::untranslated() const {
  static const Networks nat64({"64:ff9b::/96"});
  return nat64.contain(*this) ? Address(Bits{0xffff} << 32 | (bits_ & 0xffff'ffff)) : *this;
}

Networks::Networks(const std::vector<std::string>& ranges) {
  for (const std::string_view range : ranges) {
    const auto slash = range.find('/');
    const auto first = Address::parse(range.substr(0, slash));
    const std::int64_t width = range.contains(':') ? 128 : 32;
    const auto prefix = slash == std::string_view::npos ? width : parse_integer(range.substr(slash + 1)).value_or(-1);
    if (!first || prefix < 0 || prefix > width) {
      throw std::invalid_argument("'" + std::string(range) + "' is not an address or a range such as 10.0.0.0/8");
    }
    const auto free_bits = width - prefix;
    const Address::Bits mask = free_bits == 128 ? 0 : ~Address::Bits{0} << free_bits;
    ranges_.push_back({first->bits_ & mask, mask});
  }
}

bool Networks::contain(const Address& address) const {
  return std::ranges::any_of(ranges_, [&](const Range& range) { return (address.bits_ & range.mask) == range.first; });
}

bool is_local_host(std::string_view host) {
  const auto address = Address::parse(host);
  return host == "localhost" || (address && address->is_loopback());
}

}  // namespace laisee
