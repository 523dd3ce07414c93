#include "access/signatures.h"

#include <openssl/err.h>

#include <jwt/algorithm.hpp>

#include "core/crypto.h"
#include "core/text.h"

namespace laisee::access {

Result<std::string> normalise_key(std::string_view algorithm, const std::string& key) {
  if (algorithm == "HS256") {
    if (count_characters(key) < 32U) return refuse(kInvalidArgument, "an HS256 secret needs 32 characters or more");
    if (key.contains("-----BEGIN"))
      return refuse(kInvalidArgument, "this is a PEM key, not an HS256 secret: use RS256 or ES256");
    return key;
  }
  using Bio = std::unique_ptr<BIO, int (*)(BIO*)>;
  const Bio input(BIO_new_mem_buf(key.data(), static_cast<int>(key.size())), BIO_free);
  const std::unique_ptr<EVP_PKEY, void (*)(EVP_PKEY*)> parsed(
      key.contains("PRIVATE KEY") ? nullptr : PEM_read_bio_PUBKEY(input.get(), nullptr, nullptr, nullptr),
      EVP_PKEY_free);
  const bool rsa = algorithm == "RS256";
  const int bits = parsed && EVP_PKEY_is_a(parsed.get(), rsa ? "RSA" : "EC") == 1 ? EVP_PKEY_get_bits(parsed.get()) : 0;
  if (rsa ? bits < 2048 : bits != 256) {
    return refuse(kInvalidArgument, "key must be {} public key in PEM, starting with -----BEGIN PUBLIC KEY-----",
                  rsa ? "a 2048-bit or larger RSA" : "a P-256");
  }
  const Bio output(BIO_new(BIO_s_mem()), BIO_free);
  PEM_write_bio_PUBKEY(output.get(), parsed.get());
  char* text = nullptr;
  const long size = BIO_get_mem_data(output.get(), &text);
  return std::string(text, size);
}

bool signature_matches(std::string_view algorithm, const std::string& key, std::string_view signed_part,
                       std::string_view signature) {
  const auto bytes = from_base64(signature, Base64::url);
  if (!bytes || bytes->empty()) return false;
  // cpp-jwt's own HS256 check does not compare in constant time.
  if (algorithm == "HS256") return same_secret(hmac_sha256(key, signed_part), *bytes);
  const auto verify =
      algorithm == "RS256" ? jwt::PEMSign<jwt::algo::RS256>::verify : jwt::PEMSign<jwt::algo::ES256>::verify;
  const bool matches = verify(key, signed_part, signature).first;
  // What a failure leaves behind would be blamed on this thread's next TLS call.
  ERR_clear_error();
  return matches;
}

}  // namespace laisee::access
