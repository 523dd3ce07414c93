#include "delivery/signing.h"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <boost/json/serialize.hpp>

#include "core/crypto.h"
#include "core/ensure.h"
#include "core/random.h"

namespace laisee::delivery {
namespace {

constexpr std::string_view kSecretPrefix = "whsec_";

std::string zlib_compress(std::string_view text) {
  uLongf size = compressBound(text.size());
  std::string packed(size, '\0');
  ensure(compress(reinterpret_cast<Bytef*>(packed.data()), &size, reinterpret_cast<const Bytef*>(text.data()),
                  text.size()) == Z_OK,
         "zlib compresses");
  packed.resize(size);
  return packed;
}

}  // namespace

std::string new_webhook_secret() {
  return std::string(kSecretPrefix) + to_base64(system_random().bytes(32), Base64::standard);
}

std::string webhook_signature(std::string_view secret, std::string_view id, std::int64_t unix_seconds,
                              std::string_view body) {
  const Bytes key = from_base64(secret.substr(kSecretPrefix.size()), Base64::standard).value();
  return "v1," + to_base64(hmac_sha256(key, fmt::format("{}.{}.{}", id, unix_seconds, body)), Base64::standard);
}

std::string tencent_user_sig(std::int64_t sdk_app_id, std::string_view key, std::string_view user,
                             std::int64_t unix_seconds, std::int64_t lifetime_seconds) {
  const std::string signed_text = fmt::format("TLS.identifier:{}\nTLS.sdkappid:{}\nTLS.time:{}\nTLS.expire:{}\n", user,
                                              sdk_app_id, unix_seconds, lifetime_seconds);
  const boost::json::object fields{{"TLS.ver", "2.0"},
                                   {"TLS.identifier", user},
                                   {"TLS.sdkappid", sdk_app_id},
                                   {"TLS.time", unix_seconds},
                                   {"TLS.expire", lifetime_seconds},
                                   {"TLS.sig", to_base64(hmac_sha256(key, signed_text), Base64::standard)}};
  std::string token = to_base64(zlib_compress(boost::json::serialize(fields)), Base64::standard);
  for (const auto& [from, to] : {std::pair{'+', '*'}, {'/', '-'}, {'=', '_'}}) std::ranges::replace(token, from, to);
  return token;
}

}  // namespace laisee::delivery
