#include "access/tokens.h"

#include <boost/json/monotonic_resource.hpp>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "access/signatures.h"
#include "core/text.h"

namespace laisee::access {
namespace {

namespace json = boost::json;

// The login's clock may be a little ahead of ours.
constexpr std::chrono::seconds kNotBeforeLeeway{30};
constexpr std::size_t kClaimBytesMax = 128;

struct ClaimNames {
  explicit ClaimNames(const v1::App& app)
      : user(named(app.user_claim(), "sub")),
        level(named(app.level_claim(), "level")),
        channel(named(app.channel_claim(), "channel")),
        device(named(app.device_claim(), "device_id")),
        star(named(app.star_claim(), "star_id")),
        region(named(app.region_claim(), "region_id")) {}

  static std::string_view named(std::string_view setting, std::string_view usual) {
    return setting.empty() ? usual : setting;
  }

  std::string_view user, level, channel, device, star, region;
};

// Empty unless it is a JSON object.
json::object decode_part(std::string_view part, json::monotonic_resource& arena) {
  json::error_code error;
  json::value value = json::parse(from_base64(part, Base64::url).value_or(Bytes{}), error, &arena);
  return value.is_object() ? std::move(value.get_object()) : json::object(&arena);
}

const json::value& claim(const json::object& claims, std::string_view name) {
  static const json::value absent;
  const json::value* found = claims.if_contains(name);
  return found != nullptr ? *found : absent;
}

// 0 if it is absent; nothing if it is not a whole number from 0 up.
std::optional<std::int64_t> whole_number(const json::value& value) {
  if (value.is_null() || value == "") return 0;
  const auto number = value.is_int64()    ? value.get_int64()
                      : value.is_string() ? parse_integer(value.get_string())
                                          : std::nullopt;
  return number >= 0 ? number : std::nullopt;
}

std::optional<std::string> short_text(const json::value& value) {
  if (value.is_null()) return "";
  if (value.is_int64()) return std::to_string(value.get_int64());
  if (!value.is_string() || value.get_string().size() > kClaimBytesMax || !count_characters(value.get_string()))
    return std::nullopt;
  return std::string(value.get_string());
}

std::optional<Instant> moment(const json::value& seconds) {
  if (!seconds.is_number()) return std::nullopt;
  return from_epoch_ms(static_cast<std::int64_t>(std::clamp(seconds.to_number<double>() * 1000, 0.0, 1e15)));
}

bool names_audience(const json::value& audience, std::string_view ours) {
  const auto is_ours = [&](const json::value& one) { return one.is_string() && one.get_string() == ours; };
  return audience.is_array() ? std::ranges::any_of(audience.get_array(), is_ours) : is_ours(audience);
}

Result<Token> read_claims(const json::object& claims, const v1::App& app, Instant now) {
  const auto expires_at = moment(claim(claims, "exp"));
  if (!expires_at) return refuse(kUnauthenticated, "the token needs an exp claim");
  if (*expires_at <= now) return refuse(kUnauthenticated, "the token has expired: get a new one");
  if (moment(claim(claims, "nbf")) > now + kNotBeforeLeeway)
    return refuse(kUnauthenticated, "the token is not valid yet");
  if (!app.token_issuer().empty() && claim(claims, "iss") != json::value(app.token_issuer())) {
    return refuse(kUnauthenticated, "the token's iss is not this app's token_issuer");
  }
  if (!app.token_audience().empty() && !names_audience(claim(claims, "aud"), app.token_audience())) {
    return refuse(kUnauthenticated, "the token's aud does not name this app's token_audience");
  }
  const ClaimNames names(app);
  const std::int64_t user = whole_number(claim(claims, names.user)).value_or(0);
  if (user == 0)
    return refuse(kUnauthenticated, "the token's {} must be the user's id, a positive 64-bit whole number", names.user);
  const auto level = whole_number(claim(claims, names.level));
  const auto star = whole_number(claim(claims, names.star));
  const auto region = whole_number(claim(claims, names.region));
  if (!level || !star || !region) {
    return refuse(kUnauthenticated, "the token's {}, {} and {} must be whole numbers", names.level, names.star,
                  names.region);
  }
  auto channel = short_text(claim(claims, names.channel));
  auto device = short_text(claim(claims, names.device));
  if (!channel || !device) {
    return refuse(kUnauthenticated, "the token's {} and {} must be text of at most {} bytes", names.channel,
                  names.device, kClaimBytesMax);
  }
  return Token{{UserId{user}, *level, *star, *region, std::move(*channel), std::move(*device)}, *expires_at};
}

}  // namespace

std::string issuing_secret(const Keyring& keys, AppId app) {
  return keys.tag(Keyring::Purpose::tokens, std::to_string(raw(app)));
}

Result<Token> verify_token(std::string_view text, const v1::App& app, const std::vector<VerifyingKey>& keys,
                           Instant now) {
  if (std::ranges::count(text, '.') != 2)
    return refuse(kUnauthenticated, "this route needs a player's token: Authorization: Bearer <JWT>");
  const std::string_view signed_part = text.substr(0, text.rfind('.'));
  const std::string_view header_part = text.substr(0, text.find('.'));
  std::array<unsigned char, 2048> memory;
  json::monotonic_resource arena(memory.data(), memory.size());
  const json::object header = decode_part(header_part, arena);
  const json::string* algorithm = claim(header, "alg").if_string();
  // A key is used only with the algorithm that it was added for, whatever the token asks.
  const bool genuine =
      algorithm != nullptr && !header.contains("crit") && std::ranges::any_of(keys, [&](const VerifyingKey& key) {
        return *algorithm == key.algorithm &&
               signature_matches(key.algorithm, key.key, signed_part, text.substr(signed_part.size() + 1));
      });
  if (!genuine) return refuse(kUnauthenticated, "the token is not signed with any of this app's token keys");
  return read_claims(decode_part(signed_part.substr(header_part.size() + 1), arena), app, now);
}

std::string sign_token(const Token& token, const v1::App& app, std::string_view secret) {
  const ClaimNames names(app);
  const api::Player& player = token.player;
  json::object claims{{names.user, std::to_string(raw(player.user))}, {"exp", epoch_ms(token.expires_at) / 1000}};
  for (const auto& [name, number] :
       {std::pair{names.level, player.level}, {names.star, player.star}, {names.region, player.region}}) {
    if (number != 0) claims[name] = number;
  }
  using Text = std::pair<std::string_view, std::string_view>;
  for (const auto& [name, value] : {Text{names.channel, player.channel}, Text{names.device, player.device},
                                    Text{"iss", app.token_issuer()}, Text{"aud", app.token_audience()}}) {
    if (!value.empty()) claims[name] = value;
  }
  const std::string signed_part =
      to_base64(R"({"alg":"HS256","typ":"JWT"})", Base64::url) + "." + to_base64(json::serialize(claims), Base64::url);
  return signed_part + "." + to_base64(hmac_sha256(secret, signed_part), Base64::url);
}

}  // namespace laisee::access
