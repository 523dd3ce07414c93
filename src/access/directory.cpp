#include "access/directory.h"

#include "access/staff.h"
#include "api/messages.h"

namespace laisee::access {
namespace {

using namespace std::chrono_literals;

constexpr Millis kRefreshPeriod = 250ms;
// After this long without a refresh, the node stops trusting what it knows.
constexpr Millis kTrustedFor = 5s;
constexpr std::size_t kVerifiedTokensMax = 210'000;

// The contract lists the rights, where it lets a key be made with them.
std::shared_ptr<const api::Principal> admin_principal() {
  static const auto principal = [] {
    const auto& rights = api::shape_of(v1::CreateApiKeyRequest::descriptor()).member("rights")->field->rule->one_of();
    return std::make_shared<const api::Principal>(
        api::Principal{"admin-key", {rights.begin(), rights.end()}, std::nullopt, ""});
  }();
  return principal;
}

}  // namespace

Snapshot Snapshot::load(store::Reader& reader) {
  Snapshot loaded{.revision = revision_of(reader)};
  std::map<AppId, std::vector<VerifyingKey>> keys;
  for (const TokenKey* key : reader.range(token_keys, {}))
    keys[key->app].push_back({key->algorithm, reader.keys().unseal(key->sealed_key)});
  for (const App* app : reader.range(access::apps, {})) {
    keys[app->id].push_back({"HS256", issuing_secret(reader.keys(), app->id)});
    Transcript all;
    for (const VerifyingKey& key : keys[app->id]) all.add(key.algorithm).add(key.key);
    loaded.apps[app->app_code] = {app->id, api::unpack<v1::App>(app->settings), std::move(keys[app->id]),
                                  cache_key(all.add(app->settings).bytes()).first};
  }
  for (const ApiKey* key : reader.range(api_keys, {})) {
    const auto described = api::unpack<v1::ApiKey>(key->description);
    const api::Principal holder{
        "key:" + described.key_id(), {described.rights().begin(), described.rights().end()}, key->app, ""};
    loaded.principals[key->secret_hash] =
        key->app == kEveryApp ? admin_principal() : std::make_shared<const api::Principal>(holder);
  }
  for (const Session* session : reader.range(sessions, {})) {
    const Operator* person = reader.find(operators, {session->operator_name});
    if (person == nullptr) continue;
    api::Principal holder = principal_of(*person);
    holder.session_hash = session->secret_hash;
    holder.expires_at = session->expires_at;
    loaded.principals[session->secret_hash] = std::make_shared<const api::Principal>(std::move(holder));
  }
  return loaded;
}

Directory::Directory(store::Store& store, std::string default_app, const std::string& admin_key)
    : store_(store),
      default_app_(std::move(default_app)),
      admin_key_hash_(admin_key.empty() ? Bytes{} : secret_hash(admin_key)),
      snapshot_(std::make_shared<const Snapshot>()),
      verified_(kVerifiedTokensMax) {
  refresh();
  subscription_ = store::refresh_on_change(store, revisions, [this] { refresh(); });
}

store::Job Directory::refresh_job() {
  const auto advance = [this] {
    refresh();
    return false;
  };
  return {"refresh_keys", advance, kRefreshPeriod};
}

void Directory::refresh() {
  const std::lock_guard lock(refreshing_);
  const auto started = Steady::now();
  snapshot_ = store_.read([this, known = snapshot()](store::Reader& reader) {
    load_closed(reader);
    return revision_of(reader) == known->revision ? known : std::make_shared<const Snapshot>(Snapshot::load(reader));
  });
  current_until_ = started + kTrustedFor;
}

void Directory::load_closed(store::Reader& reader) {
  reader.each({closed_accounts.select + "WHERE number > ? ORDER BY number", {closed_through_}}, [&](store::Values row) {
    const ClosedAccount account = closed_accounts.read(row);
    const std::lock_guard lock(closed_mutex_);
    closed_.emplace(account.app, account.user_id);
    closed_through_ = account.number;
  });
}

bool Directory::is_closed(AppId app, UserId user) {
  const std::shared_lock lock(closed_mutex_);
  return closed_.contains({app, user});
}

const Snapshot::AppView* Directory::find_app(const Snapshot& known, std::string_view code) const {
  const auto found = known.apps.find(code.empty() ? default_app_ : code);
  return found == known.apps.end() ? nullptr : &found->second;
}

Result<api::Caller> Directory::authenticate(const api::Credentials& credentials, api::Audience audience) {
  const auto known = snapshot();
  if (audience == api::Audience::anyone) return api::Caller{.app = find_app(*known, "")->id};
  if (audience == api::Audience::player) return authenticate_player(*known, credentials);

  std::shared_ptr<const api::Principal> principal;
  const Bytes hash = secret_hash(credentials.bearer.empty() ? credentials.session : credentials.bearer);
  if (const auto found = known->principals.find(hash); found != known->principals.end()) principal = found->second;
  if (!admin_key_hash_.empty() && principal == admin_principal()) principal = nullptr;
  if (hash == admin_key_hash_) principal = admin_principal();
  if (principal && !principal->operator_name.empty() &&
      (audience != api::Audience::admin || principal->expires_at <= store_.now()))
    principal = nullptr;
  if (!principal) return refuse(kUnauthenticated, "this route needs a valid API key: Authorization: Bearer <key>");

  const Snapshot::AppView* app = find_app(*known, credentials.app_code);
  if (principal->only_app) {
    if (!credentials.app_code.empty() && (app == nullptr || app->id != principal->only_app)) {
      return refuse(kForbidden, "this key is for another app than the one named");
    }
  } else if (app == nullptr) {
    return refuse(kNotFound, "there is no app with this code");
  }
  const AppId id = principal->only_app ? *principal->only_app : app->id;
  return api::Caller{.audience = audience, .app = id, .principal = std::move(principal)};
}

Result<api::Caller> Directory::authenticate_player(const Snapshot& known, const api::Credentials& credentials) {
  const Snapshot::AppView* app = find_app(known, credentials.app_code);
  if (app == nullptr) return refuse(kUnauthenticated, "there is no app with this X-App-Code");
  const auto as_caller = [&](const Token& token) -> Result<api::Caller> {
    if (is_closed(app->id, token.player.user)) return refuse(kUnauthenticated, "this account has been closed");
    return api::Caller{.audience = api::Audience::player,
                       .app = app->id,
                       .player = token.player,
                       .token_expires_at = token.expires_at};
  };
  const Instant now = store_.now();
  const CacheKey key = cache_key(credentials.bearer);
  {
    const std::lock_guard lock(verified_mutex_);
    const Verified* seen = verified_.find(key);
    if (seen != nullptr && seen->stamp == app->stamp && now < seen->token.expires_at) {
      return as_caller(seen->token);
    }
  }
  const Result<Token> token = verify_token(credentials.bearer, app->settings, app->token_keys, now);
  LAISEE_TRY(token);
  const std::lock_guard lock(verified_mutex_);
  return as_caller(verified_.put(key, {app->stamp, *token}).token);
}

}  // namespace laisee::access
