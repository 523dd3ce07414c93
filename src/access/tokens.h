#pragma once

#include "api/caller.h"
#include "core/crypto.h"
#include "laisee/v1/access.pb.h"

// Player tokens: JWTs from the app's own login, or from us.
namespace laisee::access {

struct VerifyingKey {
  std::string algorithm;
  std::string key;
};

struct Token {
  api::Player player;
  Instant expires_at;
};

// The HS256 secret of the tokens that laisee itself issues for an app.
std::string issuing_secret(const Keyring& keys, AppId app);

Result<Token> verify_token(std::string_view text, const v1::App& app, const std::vector<VerifyingKey>& keys,
                           Instant now);
std::string sign_token(const Token& token, const v1::App& app, std::string_view secret);

}  // namespace laisee::access
