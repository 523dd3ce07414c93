#include "core/crypto.h"

#include <sodium.h>

#include <boost/endian/conversion.hpp>
#include <stdexcept>

#include "core/random.h"

namespace laisee {
namespace {

const int kSodiumReady = sodium_init();

const unsigned char* in(std::string_view bytes) { return reinterpret_cast<const unsigned char*>(bytes.data()); }
unsigned char* out(std::string& bytes) { return reinterpret_cast<unsigned char*>(bytes.data()); }
Bytes zeros(std::size_t size) { return Bytes{std::string(size, '\0')}; }

int variant(Base64 alphabet) {
  return alphabet == Base64::url ? sodium_base64_VARIANT_URLSAFE_NO_PADDING : sodium_base64_VARIANT_ORIGINAL;
}

}  // namespace

std::string to_hex(std::string_view bytes) {
  std::string text(bytes.size() * 2, '\0');
  sodium_bin2hex(text.data(), text.size() + 1, in(bytes), bytes.size());
  return text;
}

std::string to_base64(std::string_view bytes, Base64 alphabet) {
  std::string text(sodium_base64_encoded_len(bytes.size(), variant(alphabet)) - 1, '\0');
  sodium_bin2base64(text.data(), text.size() + 1, in(bytes), bytes.size(), variant(alphabet));
  return text;
}

std::optional<Bytes> from_base64(std::string_view text, Base64 alphabet) {
  Bytes bytes = zeros(text.size());
  std::size_t size = 0;
  if (sodium_base642bin(out(bytes), bytes.size(), text.data(), text.size(), nullptr, &size, nullptr,
                        variant(alphabet)) != 0) {
    return std::nullopt;
  }
  bytes.resize(size);
  return bytes;
}

Bytes sha256(std::string_view data) {
  Bytes hash = zeros(crypto_hash_sha256_BYTES);
  crypto_hash_sha256(out(hash), in(data), data.size());
  return hash;
}

Bytes hmac_sha256(std::string_view key, std::string_view data) {
  Bytes mac = zeros(crypto_auth_hmacsha256_BYTES);
  crypto_auth_hmacsha256_state state;
  crypto_auth_hmacsha256_init(&state, in(key), key.size());
  crypto_auth_hmacsha256_update(&state, in(data), data.size());
  crypto_auth_hmacsha256_final(&state, out(mac));
  return mac;
}

Bytes digest(std::string_view data, std::size_t size, std::string_view key) {
  Bytes hash = zeros(size);
  crypto_generichash(out(hash), size, in(data), data.size(), in(key), key.size());
  return hash;
}

CacheKey cache_key(std::string_view data) {
  static const Bytes key = system_random().bytes(crypto_shorthash_siphashx24_KEYBYTES);
  std::array<std::uint64_t, 2> hash{};
  crypto_shorthash_siphashx24(reinterpret_cast<unsigned char*>(hash.data()), in(data), data.size(), in(key));
  return {hash[0], hash[1]};
}

bool same_secret(std::string_view a, std::string_view b) {
  return a.size() == b.size() && sodium_memcmp(a.data(), b.data(), a.size()) == 0;
}

std::string new_secret() { return to_hex(system_random().bytes(32)); }

Transcript& Transcript::add(std::int64_t number) {
  boost::endian::native_to_little_inplace(number);
  bytes_.append(reinterpret_cast<const char*>(&number), sizeof number);
  return *this;
}

Transcript& Transcript::add(std::string_view text) {
  add(std::ssize(text));
  bytes_ += text;
  return *this;
}

Keyring::Keyring(std::string_view master_key) {
  if (kSodiumReady < 0) throw std::runtime_error("the system has no secure random generator");
  const Bytes root = digest(master_key, crypto_kdf_KEYBYTES);
  for (std::size_t purpose = 0; purpose < keys_.size(); ++purpose) {
    keys_[purpose] = zeros(32);
    crypto_kdf_derive_from_key(out(keys_[purpose]), 32, purpose, "laisee01", in(root));
  }
}

Bytes Keyring::tag(Purpose purpose, std::string_view data, std::size_t size) const {
  return digest(data, size, keys_[raw(purpose)]);
}

std::uint64_t Keyring::short_tag(Purpose purpose, std::string_view data) const {
  std::array<unsigned char, crypto_shorthash_BYTES> hash{};
  crypto_shorthash(hash.data(), in(data), data.size(), in(keys_[raw(purpose)]));
  return boost::endian::load_little_u64(hash.data());
}

Bytes Keyring::seal(std::string_view secret) const {
  Bytes sealed = system_random().bytes(crypto_secretbox_NONCEBYTES);
  sealed.resize(crypto_secretbox_NONCEBYTES + crypto_secretbox_MACBYTES + secret.size());
  crypto_secretbox_easy(out(sealed) + crypto_secretbox_NONCEBYTES, in(secret), secret.size(), in(sealed),
                        in(keys_[raw(Purpose::sealing)]));
  return sealed;
}

std::string Keyring::unseal(std::string_view sealed) const {
  constexpr std::size_t kOverhead = crypto_secretbox_NONCEBYTES + crypto_secretbox_MACBYTES;
  std::string secret(sealed.size() - std::min(sealed.size(), kOverhead), '\0');
  if (sealed.size() < kOverhead || crypto_secretbox_open_easy(out(secret), in(sealed) + crypto_secretbox_NONCEBYTES,
                                                              sealed.size() - crypto_secretbox_NONCEBYTES, in(sealed),
                                                              in(keys_[raw(Purpose::sealing)])) != 0) {
    throw std::runtime_error("a stored secret was edited, or sealed with another master key");
  }
  return secret;
}

}  // namespace laisee
