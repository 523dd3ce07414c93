#pragma once

#include "store/txn.h"

namespace laisee::access {

// One row, raised by every change to what nodes cache. Its lock puts those changes in one order.
struct Revision {
  std::int64_t id;
  std::int64_t number;
};
BOOST_DESCRIBE_STRUCT(Revision, (), (id, number))
inline const store::Table<Revision> revisions{"access_revision", {.locked = true}};

inline void want_revision(store::Wants& wants) { wants.add(revisions, {1}); }

inline std::int64_t revision_of(store::RowSource& source) {
  const Revision* revision = source.find(revisions, {1});
  return revision != nullptr ? revision->number : 0;
}

inline void raise_revision(store::Txn& txn) { txn.put(revisions, {1, revision_of(txn) + 1}); }

// Closed accounts, numbered without gaps, so that each node can keep up with them.
struct ClosedAccount {
  std::int64_t number;
  AppId app;
  UserId user_id;
};
BOOST_DESCRIBE_STRUCT(ClosedAccount, (), (number, app, user_id))
inline const store::Table<ClosedAccount> closed_accounts{"closed_accounts", {.stage = store::Stage::second}};
// The row of `revisions` that has the last number.
inline constexpr std::int64_t kClosingsRow = 2;

struct App {
  AppId id;
  std::string app_code;
  // A v1::App.
  Bytes settings;
};
BOOST_DESCRIBE_STRUCT(App, (), (id, app_code, settings))
inline const store::Table<App> apps{"apps", {.stage = store::Stage::second, .indexes = {{{"app_code"}, true}}}};

struct TokenKey {
  AppId app;
  Id id;
  std::string name;
  std::string algorithm;
  Bytes sealed_key;
  // Whether it is the one that LAISEE_JWT_SECRET sets.
  bool from_settings;
  Instant created_at;
};
BOOST_DESCRIBE_STRUCT(TokenKey, (), (app, id, name, algorithm, sealed_key, from_settings, created_at))
inline const store::Table<TokenKey> token_keys{"token_keys", {.key_size = 2, .stage = store::Stage::second}};

// The app of what belongs to none: the generated admin key, and some operators.
inline constexpr AppId kEveryApp{0};
inline constexpr AppId kFirstApp{1};

struct ApiKey {
  AppId app;
  Id id;
  Bytes secret_hash;
  // A v1::ApiKey, without its secret.
  Bytes description;
};
BOOST_DESCRIBE_STRUCT(ApiKey, (), (app, id, secret_hash, description))
inline const store::Table<ApiKey> api_keys{"api_keys", {.key_size = 2, .stage = store::Stage::second}};

struct Operator {
  std::string name;
  AppId app;
  std::string role;
  std::string password_hash;
  Instant created_at;
};
BOOST_DESCRIBE_STRUCT(Operator, (), (name, app, role, password_hash, created_at))
inline const store::Table<Operator> operators{"operators", {.stage = store::Stage::second}};

struct Session {
  Bytes secret_hash;
  std::string operator_name;
  Instant expires_at;
};
BOOST_DESCRIBE_STRUCT(Session, (), (secret_hash, operator_name, expires_at))
inline const store::Table<Session> sessions{"operator_sessions", {.stage = store::Stage::second}};

struct AuditRecord {
  Id id;
  AppId app;
  std::string actor;
  std::string request_id;
  std::string operation;
  std::string request;
  std::string state_before;
  std::string state_after;
  Instant created_at;
};
BOOST_DESCRIBE_STRUCT(AuditRecord, (),
                      (id, app, actor, request_id, operation, request, state_before, state_after, created_at))
inline const store::Table<AuditRecord> audit_log{"audit_log", {.indexes = {{{"app", "id"}}}}};

}  // namespace laisee::access
