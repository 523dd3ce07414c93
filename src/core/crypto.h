#pragma once

#include <array>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "core/types.h"

namespace laisee {

std::string to_hex(std::string_view bytes);

enum class Base64 { standard, url };
std::string to_base64(std::string_view bytes, Base64 alphabet);
std::optional<Bytes> from_base64(std::string_view text, Base64 alphabet);

Bytes sha256(std::string_view data);
Bytes hmac_sha256(std::string_view key, std::string_view data);
// BLAKE2b, of 16 to 64 bytes.
Bytes digest(std::string_view data, std::size_t size, std::string_view key = {});
// 128 bits under a key that dies with the process: for keying caches by text that callers choose.
using CacheKey = std::pair<std::uint64_t, std::uint64_t>;
CacheKey cache_key(std::string_view data);
// Takes the same time wherever they differ.
bool same_secret(std::string_view a, std::string_view b);
// 256 random bits as text.
std::string new_secret();

// Joins numbers and texts so that no two lists give the same bytes on any machine.
class Transcript {
 public:
  explicit Transcript(std::size_t expected_bytes = 0) { bytes_.reserve(expected_bytes); }

  Transcript& add(std::int64_t number);
  Transcript& add(std::string_view text);
  [[nodiscard]] const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

// The keys that come from the master key: one for each purpose.
class Keyring {
 public:
  enum class Purpose {
    check,
    sealing,
    ledger,
    lottery,
    tokens,
    code_check,
    code_index,
    code_sequence,
    attempts,
    setup,
    whereabouts,
    count
  };

  explicit Keyring(std::string_view master_key);

  [[nodiscard]] Bytes tag(Purpose purpose, std::string_view data, std::size_t size = 32) const;
  // SipHash: quicker, for where 64 bits are enough.
  [[nodiscard]] std::uint64_t short_tag(Purpose purpose, std::string_view data) const;
  [[nodiscard]] Bytes seal(std::string_view secret) const;
  // Throws unless this master key sealed it.
  [[nodiscard]] std::string unseal(std::string_view sealed) const;

 private:
  std::array<Bytes, static_cast<std::size_t>(Purpose::count)> keys_;
};

}  // namespace laisee
