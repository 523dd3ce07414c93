#include "access/keys.h"

#include "access/apps.h"
#include "access/signatures.h"
#include "api/messages.h"

namespace laisee::access {
namespace {

// A token that fits none is checked against each.
constexpr std::size_t kTokenKeysMax = 10;
constexpr std::size_t kApiKeysMax = 1000;

Id key_id(const std::string& text) { return parse_id("key_", text).value_or(Id{}); }

v1::TokenKey describe(const TokenKey& key) {
  v1::TokenKey described;
  described.set_key_id(format_id("key_", key.id));
  described.set_name(key.name);
  described.set_algorithm(key.algorithm);
  described.set_created_at_ms(epoch_ms(key.created_at));
  return described;
}

struct AddTokenKey : api::Write<v1::AddTokenKeyRequest, v1::TokenKeyResponse> {
  static void want(store::Wants& wants) { want_apps(wants); }

  Result<Response> run(store::Txn& txn) const {
    const auto normalised = normalise_key(request.algorithm(), request.key());
    LAISEE_TRY(normalised);
    if (std::ranges::count(txn.range(token_keys, {}), call.app(), &TokenKey::app) >= std::ptrdiff_t{kTokenKeysMax}) {
      return refuse(kInvalidArgument, "an app may have at most {} token keys: remove one", kTokenKeysMax);
    }
    const TokenKey key{call.app(), txn.new_id(), request.name(), request.algorithm(), txn.keys().seal(*normalised),
                       false,      txn.now()};
    txn.put(token_keys, key);
    LAISEE_TRY(check_shared_keys(txn));
    raise_revision(txn);
    Response response;
    *response.mutable_key() = describe(key);
    return response;
  }
};

struct RemoveTokenKey : api::Write<v1::RemoveTokenKeyRequest, v1::TokenKeyResponse> {
  static void want(store::Wants& wants) { want_apps(wants); }

  Result<Response> run(store::Txn& txn) {
    const TokenKey* key = txn.find(token_keys, {call.app(), key_id(request.key_id())});
    if (key == nullptr) return refuse(kNotFound, "there is no token key with this key_id");
    Response response;
    note_before(*response.mutable_key() = describe(*key));
    txn.erase(token_keys, {key->app, key->id});
    raise_revision(txn);
    return response;
  }
};

Result<v1::ListTokenKeysResponse> list_token_keys(const api::Call& call, const v1::ListTokenKeysRequest& request,
                                                  store::Reader& reader) {
  v1::ListTokenKeysResponse response;
  const auto keys = reader.range(token_keys, {call.app()});
  for (const TokenKey* key : api::Page(request.paging()).slice(keys, *response.mutable_paging()))
    *response.add_items() = describe(*key);
  return response;
}

void want_api_keys(store::Wants& wants, AppId app) {
  want_revision(wants);
  wants.add_range(api_keys, {app});
}

struct CreateApiKey : api::Write<v1::CreateApiKeyRequest, v1::ApiKeyResponse> {
  void want(store::Wants& wants) const { want_api_keys(wants, call.app()); }

  Result<Response> run(store::Txn& txn) const {
    if (txn.range(api_keys, {call.app()}).size() >= kApiKeysMax) {
      return refuse(kInvalidArgument, "an app may have at most {} API keys: revoke one", kApiKeysMax);
    }
    Response response;
    v1::ApiKey& key = *response.mutable_key();
    const Id id = txn.new_id();
    key.set_key_id(format_id("key_", id));
    key.set_name(request.name());
    *key.mutable_rights() = request.rights();
    key.set_created_at_ms(epoch_ms(txn.now()));
    const std::string secret = "lsk_" + new_secret();
    txn.put(api_keys, {call.app(), id, secret_hash(secret), api::pack(key)});
    raise_revision(txn);
    key.set_secret(secret);
    return response;
  }
};

struct RevokeApiKey : api::Write<v1::RevokeApiKeyRequest, v1::ApiKeyResponse> {
  void want(store::Wants& wants) const { want_api_keys(wants, call.app()); }

  Result<Response> run(store::Txn& txn) {
    const ApiKey* key = txn.find(api_keys, {call.app(), key_id(request.key_id())});
    if (key == nullptr) return refuse(kNotFound, "there is no API key with this key_id");
    Response response;
    note_before(*response.mutable_key() = api::unpack<v1::ApiKey>(key->description));
    txn.erase(api_keys, {key->app, key->id});
    raise_revision(txn);
    return response;
  }
};

Result<v1::ListApiKeysResponse> list_api_keys(const api::Call& call, const v1::ListApiKeysRequest& request,
                                              store::Reader& reader) {
  v1::ListApiKeysResponse response;
  const auto keys = reader.range(api_keys, {call.app()});
  for (const ApiKey* key : api::Page(request.paging()).slice(keys, *response.mutable_paging())) {
    *response.add_items() = api::unpack<v1::ApiKey>(key->description);
  }
  return response;
}

Result<v1::IssueTokenResponse> issue_token(const api::Call& call, const v1::IssueTokenRequest& request,
                                           const Snapshot& known, store::Store& store) {
  const auto app = std::ranges::find(known.apps, call.app(), [](const auto& entry) { return entry.second.id; });
  const std::chrono::seconds lifetime{request.has_ttl_seconds() ? request.ttl_seconds() : 3600};
  const Token token{call.caller.player, std::chrono::ceil<std::chrono::seconds>(store.now()) + lifetime};
  v1::IssueTokenResponse response;
  response.set_token(sign_token(token, app->second.settings, issuing_secret(store.keys(), call.app())));
  response.set_expires_at_ms(epoch_ms(token.expires_at));
  return response;
}

}  // namespace

void serve_keys(api::Registry& registry, Directory& directory) {
  registry.write<AddTokenKey>();
  registry.write<RemoveTokenKey>();
  registry.read(list_token_keys);
  registry.write<CreateApiKey>();
  registry.write<RevokeApiKey>();
  registry.read(list_api_keys);
  registry.handle<v1::IssueTokenRequest>([&](const api::CallPtr& call, const v1::IssueTokenRequest& request) {
    if (directory.is_closed(call->app(), call->user())) return call->answer(account_closed());
    call->answer(issue_token(*call, request, *directory.snapshot(), registry.store()));
  });
}

}  // namespace laisee::access
