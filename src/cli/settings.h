#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "api/http.h"

namespace laisee::cli {

// Each setting is a flag (--data), a variable (LAISEE_DATA) and a key in the TOML file (data).
struct SettingInfo {
  enum class Kind { text, list, flag };

  std::string_view key;
  // What --help calls its value.
  std::string_view value_name;
  std::string_view fallback;
  std::string_view help;
  Kind kind = Kind::text;

  [[nodiscard]] std::string flag() const;
  [[nodiscard]] std::string variable() const;
};

std::span<const SettingInfo> known_settings();

// Every method throws, naming the setting, if its value is not valid.
class Settings {
 public:
  // Flags win over variables, and those over the file, which `config_file` names unless it is empty.
  Settings(const std::map<std::string, std::string>& flags, const std::string& config_file);

  [[nodiscard]] const std::string& text(const std::string& key) const { return values_.at(key); }
  // Empty if it is not given.
  [[nodiscard]] const std::string& secret(const std::string& key) const;
  [[nodiscard]] std::vector<std::string> list(const std::string& key) const;
  [[nodiscard]] bool flag(const std::string& key) const;
  [[nodiscard]] std::int64_t number(const std::string& key, std::int64_t fallback, std::int64_t min,
                                    std::int64_t max) const;
  [[nodiscard]] Networks networks(const std::string& key) const;
  // With the TLS files.
  [[nodiscard]] api::Endpoint endpoint(const std::string& key) const;

 private:
  void read_file(const std::string& path);

  std::map<std::string, std::string> values_;
};

}  // namespace laisee::cli
