#include "access/apps.h"

#include "api/messages.h"

namespace laisee::access {
namespace {

constexpr std::size_t kAppsMax = 1000;

v1::App settings_of(store::RowSource& source, AppId app) {
  return api::unpack<v1::App>(source.find(apps, {app})->settings);
}

v1::AppResponse respond_with(v1::App settings) {
  v1::AppResponse response;
  *response.mutable_app() = std::move(settings);
  return response;
}

struct CreateApp : api::Write<v1::CreateAppRequest, v1::AppResponse> {
  static void want(store::Wants& wants) { want_apps(wants); }

  Result<Response> run(store::Txn& txn) const {
    if (call.caller.principal->only_app)
      return refuse(kForbidden, "a key for one app cannot add another: use the admin key");
    const Result<App> app = add_app(txn, request.app());
    LAISEE_TRY(app);
    return respond_with(api::unpack<v1::App>(app->settings));
  }
};

struct UpdateApp : api::Write<v1::UpdateAppRequest, v1::AppResponse> {
  static void want(store::Wants& wants) { want_apps(wants); }

  Result<Response> run(store::Txn& txn) {
    v1::App settings = settings_of(txn, call.app());
    note_before(settings);
    LAISEE_TRY(api::apply_update(request, request.app(), settings));
    txn.put(apps, {call.app(), settings.app_code(), api::pack(settings)});
    LAISEE_TRY(check_shared_keys(txn));
    raise_revision(txn);
    return respond_with(settings);
  }
};

Result<v1::AppResponse> get_app(const api::Call& call, const v1::GetAppRequest& /*request*/, store::Reader& reader) {
  return respond_with(settings_of(reader, call.app()));
}

Result<v1::ListAppsResponse> list_apps(const api::Call& call, const v1::ListAppsRequest& request,
                                       store::Reader& reader) {
  v1::ListAppsResponse response;
  const store::Sql where =
      store::Sql("WHERE id > 0").filter("id = ?", call.caller.principal->only_app.value_or(kEveryApp));
  for (const App& app : api::Page(request.paging()).select(reader, apps, where, "id", *response.mutable_paging())) {
    *response.add_items() = api::unpack<v1::App>(app.settings);
  }
  return response;
}

}  // namespace

void want_apps(store::Wants& wants) {
  want_revision(wants);
  wants.add_range(apps, {});
  wants.add_range(token_keys, {});
}

Result<App> add_app(store::Txn& txn, v1::App settings) {
  if (settings.app_code().empty()) return refuse(kInvalidArgument, "app_code is required");
  const auto existing = txn.range(apps, {});
  if (existing.size() >= kAppsMax) return refuse(kInvalidArgument, "there may be at most {} apps", kAppsMax);
  if (std::ranges::count(existing, settings.app_code(), &App::app_code) > 0) {
    return refuse(kRequestConflict, "there is an app with this app_code already");
  }
  settings.set_created_at_ms(epoch_ms(txn.now()));
  // Apps are never removed. Their ids are small because nearly every key starts with one.
  App app{AppId{std::ssize(existing) + 1}, settings.app_code(), api::pack(settings)};
  txn.put(apps, app);
  raise_revision(txn);
  return app;
}

Status check_shared_keys(store::Txn& txn) {
  std::map<std::string, std::set<AppId>> holders;
  for (const TokenKey* key : txn.range(token_keys, {})) holders[txn.keys().unseal(key->sealed_key)].insert(key->app);
  for (const auto& [key, sharing] : holders) {
    std::set<std::string> audiences;
    for (const AppId app : sharing) audiences.insert(settings_of(txn, app).token_audience());
    if (sharing.size() > 1 && (audiences.size() < sharing.size() || audiences.contains(""))) {
      return refuse(kInvalidArgument, "two apps may share a token key only if each has a token_audience of its own");
    }
  }
  return {};
}

void serve_apps(api::Registry& registry) {
  registry.write<CreateApp>();
  registry.write<UpdateApp>();
  registry.read(get_app);
  registry.read(list_apps);
}

}  // namespace laisee::access
