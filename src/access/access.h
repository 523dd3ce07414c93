#pragma once

#include "access/directory.h"
#include "api/registry.h"

// Apps, the keys and tokens that callers prove themselves with, and the audit log.
namespace laisee::access {

store::Tables tables();
void serve(api::Registry& registry, Directory& directory);

struct FirstSettings {
  std::string default_app;
  // Each is empty if it was not given.
  std::string admin_key;
  std::string jwt_secret;
};

// Makes the default app if it is missing, and stores its secret. Returns the secrets that it had to
// generate, which can never be read again.
FirstSettings set_up(store::Store& store, const FirstSettings& given);

// Every app's id and code.
std::map<AppId, std::string> app_codes(store::Reader& reader);

// From its commit on, the player's tokens are refused.
void want_token_ban(store::Wants& wants);
void ban_tokens(store::Txn& txn, AppId app, UserId user);

}  // namespace laisee::access
