#pragma once

#include "access/tables.h"
#include "api/caller.h"
#include "laisee/v1/operators.pb.h"

// What managing operators and signing them in share.
namespace laisee::access {

// There are few operators and sessions, so a command loads them all.
void want_staff(store::Wants& wants);

v1::Operator describe(const Operator& person);
api::Principal principal_of(const Operator& person);

// Argon2id. Both take tens of milliseconds.
Result<std::string> hash_password(const std::string& password);
bool password_matches(const std::string& hash, const std::string& password);

Result<Operator> add_operator(store::Txn& txn, Operator person);
// All but the one with this hash.
void end_sessions(store::Txn& txn, const std::string& name, const Bytes& kept = {});

}  // namespace laisee::access
