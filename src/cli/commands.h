#pragma once

#include "cli/settings.h"
#include "cli/storage.h"

// The subcommands. Each returns the exit status, and throws what the user must put right.
namespace laisee::cli {

Location location_of(const Settings& settings);

int serve(const Settings& settings);
int demo(const Settings& settings);
int reset_password(const Location& location, const std::string& name);
int audit(const Location& location);
int backup(const Location& location, const std::filesystem::path& destination);
int mark_restored(const Location& location);
int print_openapi();
int copy(const Location& from, Location to);

struct TokenOptions {
  std::int64_t user = 0;
  std::string app;
  std::int64_t ttl_seconds = 86'400;
};
int print_token(const Settings& settings, const TokenOptions& options);

}  // namespace laisee::cli
