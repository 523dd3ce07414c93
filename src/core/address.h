#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace laisee {

// An IP address. IPv4 inside IPv6 (::ffff:1.2.3.4) counts as IPv4.
class Address {
 public:
  static std::optional<Address> parse(std::string_view text);

  [[nodiscard]] std::string text() const;
  [[nodiscard]] bool is_loopback() const;
  // Loopback, the private ranges, and others that are not the public internet's.
  [[nodiscard]] bool is_private() const;
  // Link-local, cloud metadata, multicast and unspecified: never a real receiver.
  [[nodiscard]] bool is_reserved() const;
  // What one subscriber holds: the IPv4 address, or its IPv6 /64.
  [[nodiscard]] Address subscriber() const;

 private:
  friend class Networks;
  __extension__ using Bits = unsigned __int128;

  explicit Address(Bits bits) : bits_(bits) {}
  [[nodiscard]] bool is_v4() const { return bits_ >> 32 == 0xffff; }
  // The IPv4 address that a NAT64 gateway would reach for it.
  [[nodiscard]] Address untranslated() const;

  Bits bits_;
};

class Networks {
 public:
  // Each is "10.0.0.0/8" or one address. Throws on anything else.
  explicit Networks(const std::vector<std::string>& ranges);
  [[nodiscard]] bool contain(const Address& address) const;

 private:
  struct Range {
    Address::Bits first;
    Address::Bits mask;
  };
  std::vector<Range> ranges_;
};

// Whether a host name or address can only mean this machine.
bool is_local_host(std::string_view host);

}  // namespace laisee
