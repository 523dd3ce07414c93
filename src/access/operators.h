#pragma once

#include "access/directory.h"
#include "api/registry.h"

// The people who use the console.
namespace laisee::access {

void serve_operators(api::Registry& registry);
void serve_sessions(api::Registry& registry);

// The token that makes the first owner; empty once there is one.
std::string setup_token(store::RowSource& source, const Keyring& keys);
// Gives the operator a new password, which it returns, and ends their sessions.
Result<std::string> reset_password(store::Store& store, const std::string& name);

}  // namespace laisee::access
