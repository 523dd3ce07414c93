#include "cli/settings.h"

#include <toml++/toml.h>

#include <boost/algorithm/string.hpp>
#include <boost/url/authority_view.hpp>

#include "core/files.h"
#include "core/text.h"

namespace laisee::cli {
namespace {

using Kind = SettingInfo::Kind;

constexpr std::array kSettings{
    SettingInfo{"data", "DIR", "laisee-data", "The data folder, for SQLite"},
    SettingInfo{"database", "URL", "", "postgres://user:pass@host:port/db or mysql://..., instead of SQLite"},
    SettingInfo{"listen", "HOST:PORT", "127.0.0.1:8080",
                "For HTTP, WebSocket and the console. 0.0.0.0:8080 lets other machines in"},
    SettingInfo{"grpc_listen", "HOST:PORT", "", "For gRPC, which is off without it"},
    SettingInfo{"grpc_services", "LIST", "", "Your stubs' service names, each as their.Service=laisee.v1.OurService",
                Kind::list},
    SettingInfo{"tls_cert", "FILE", "", "A PEM certificate chain, which turns on TLS for both listeners"},
    SettingInfo{"tls_key", "FILE", "", "Its PEM private key"},
    SettingInfo{"master_key", "KEY", "",
                "Keys everything secret at rest, so back it up. Generated for SQLite; required with --database"},
    SettingInfo{"admin_key", "KEY", "", "An API key with every right. Generated on first start if not given"},
    SettingInfo{"jwt_secret", "KEY", "", "The default app's HS256 secret. Generated on first start if not given"},
    SettingInfo{"default_app", "CODE", "default", "The app of requests that name none"},
    SettingInfo{"trusted_proxies", "LIST", "127.0.0.0/8,::1", "Addresses or ranges whose X-Forwarded-For is believed",
                Kind::list},
    SettingInfo{"cors_origins", "LIST", "", "Origins whose pages may call the API, or *", Kind::list},
    SettingInfo{"allow_private_destinations", "", "false", "Let webhooks and Tencent IM be on private addresses",
                Kind::flag},
    SettingInfo{"drain_seconds", "N", "", "How long to go on serving after SIGTERM. Default 5, or 0 on loopback"},
    SettingInfo{"http_threads", "N", "", "Default: half the cores"},
    SettingInfo{"read_threads", "N", "", "Each has a database connection. Default 4"},
    SettingInfo{"log_level", "LEVEL", "info", "debug (every request), info, warn or error"},
};

[[noreturn]] void reject(const std::string& key, std::string_view rule) {
  const SettingInfo info{key};
  throw std::invalid_argument(fmt::format("{} ({}) {}", info.flag(), info.variable(), rule));
}

std::string as_text(const std::string& key, const toml::node& node) {
  if (const auto text = node.value_exact<std::string>()) return *text;
  if (const auto number = node.value_exact<std::int64_t>()) return std::to_string(*number);
  if (const auto flag = node.value_exact<bool>()) return *flag ? "true" : "false";
  if (!node.is_array()) reject(key, "must be text, a whole number, true or false, or a list of texts");
  std::vector<std::string> items;
  for (const toml::node& item : *node.as_array()) items.push_back(as_text(key, item));
  return boost::join(items, ",");
}

}  // namespace

std::string SettingInfo::flag() const { return "--" + boost::replace_all_copy(std::string(key), "_", "-"); }
std::string SettingInfo::variable() const { return "LAISEE_" + boost::to_upper_copy(std::string(key)); }

std::span<const SettingInfo> known_settings() { return kSettings; }

Settings::Settings(const std::map<std::string, std::string>& flags, const std::string& config_file) {
  for (const SettingInfo& info : kSettings) values_[std::string(info.key)] = info.fallback;
  if (!config_file.empty()) read_file(config_file);
  for (const SettingInfo& info : kSettings) {
    // NOLINTNEXTLINE(concurrency-mt-unsafe): no thread has started.
    const char* value = std::getenv(info.variable().c_str());
    if (value != nullptr && *value != '\0') values_[std::string(info.key)] = value;
  }
  for (const auto& [key, value] : flags) values_[key] = value;
}

void Settings::read_file(const std::string& path) {
  toml::table table;
  try {
    table = toml::parse(laisee::read_file(path));
  } catch (const toml::parse_error& error) {
    throw std::invalid_argument(
        fmt::format("{}, line {}: not valid TOML in UTF-8: {}", path, error.source().begin.line, error.description()));
  }
  for (const auto& [name, node] : table) {
    const std::string key(name.str());
    if (!values_.contains(key)) {
      throw std::invalid_argument(
          fmt::format("{}: \"{}\" is not a setting; each is named as its flag is, with _ for -", path, key));
    }
    values_[key] = as_text(key, node);
  }
}

const std::string& Settings::secret(const std::string& key) const {
  if (!text(key).empty() && count_characters(text(key)) < 32U) reject(key, "needs 32 characters or more");
  return text(key);
}

std::vector<std::string> Settings::list(const std::string& key) const {
  std::vector<std::string> items;
  boost::split(items, text(key), boost::is_any_of(", "));
  std::erase(items, "");
  return items;
}

bool Settings::flag(const std::string& key) const {
  const std::string& value = text(key);
  if (value != "true" && value != "1" && value != "false" && value != "0") reject(key, "must be true or false");
  return value == "true" || value == "1";
}

std::int64_t Settings::number(const std::string& key, std::int64_t fallback, std::int64_t min, std::int64_t max) const {
  const std::int64_t value = text(key).empty() ? fallback : parse_integer(text(key)).value_or(min - 1);
  if (value < min || value > max) reject(key, fmt::format("must be a whole number from {} to {}", min, max));
  return value;
}

Networks Settings::networks(const std::string& key) const {
  try {
    return Networks(list(key));
  } catch (const std::invalid_argument& error) {
    reject(key, fmt::format("is wrong: {}", error.what()));
  }
}

api::Endpoint Settings::endpoint(const std::string& key) const {
  const auto parsed = boost::urls::parse_authority(text(key));
  const std::int64_t port = parsed ? parse_integer(parsed->port()).value_or(-1) : -1;
  if (!std::in_range<std::uint16_t>(port) || parsed->host_address().empty())
    reject(key, "must be HOST:PORT, such as 127.0.0.1:8080 or 0.0.0.0:8080");
  if (text("tls_cert").empty() != text("tls_key").empty()) reject("tls_cert", "and --tls-key must be given together");
  return {parsed->host_address(), static_cast<std::uint16_t>(port), text("tls_cert"), text("tls_key")};
}

}  // namespace laisee::cli
