#include "api/messages.h"
#include "wallet/ledger.h"
#include "wallet/operations.h"
#include "wallet/wallet.h"

namespace laisee::wallet {
namespace {

constexpr Code kAssetInUse{"ASSET_IN_USE", 409};

v1::Asset describe(const Asset& asset) {
  v1::Asset described;
  described.set_asset(asset.asset);
  described.set_name(asset.name);
  described.set_scoped(asset.scoped);
  described.set_paid_out(asset.paid_out);
  described.set_has_entries(asset.has_entries);
  return described;
}

std::vector<Asset> all_assets(store::Reader& reader, AppId app) {
  std::vector<Asset> all = reader.select(assets, {"WHERE app = ?", {app}});
  for (Asset& built_in : built_in_assets(app)) {
    if (std::ranges::count(all, built_in.asset, &Asset::asset) == 0) all.push_back(std::move(built_in));
  }
  std::ranges::sort(all, {}, &Asset::asset);
  return all;
}

Result<v1::ListAssetsResponse> list_assets(const api::Call& call, const v1::ListAssetsRequest& request,
                                           store::Reader& reader) {
  const std::vector<Asset> all = all_assets(reader, call.app());
  v1::ListAssetsResponse response;
  for (const Asset& asset : api::Page(request.paging()).slice(all, *response.mutable_paging()))
    *response.add_items() = describe(asset);
  return response;
}

struct PutAsset : api::Write<v1::PutAssetRequest, v1::AssetResponse> {
  const std::string& code = request.definition().asset();

  void want(store::Wants& wants) const { wants.add(assets, {call.app(), code}); }

  Result<Response> run(store::Txn& txn) {
    const std::optional<Asset> stored = find_asset(txn, call.app(), code);
    Response response;
    v1::Asset& asset = *response.mutable_definition() = describe(stored.value_or(Asset{.asset = code}));
    if (stored) note_before(asset);
    LAISEE_TRY(api::apply_update(request, request.definition(), asset));
    if (code == kCoin && asset.scoped())
      return refuse(kInvalidArgument, "COIN cannot be scoped, because packets have no star");
    if (stored && stored->has_entries && (asset.scoped() != stored->scoped || asset.paid_out() != stored->paid_out)) {
      return refuse(kAssetInUse, "{} has entries, so scoped and paid_out cannot change: declare a new asset", code);
    }
    txn.put(assets, {call.app(), code, asset.name(), asset.scoped(), asset.paid_out(), asset.has_entries()});
    return response;
  }
};

}  // namespace

std::vector<AssetTotals> asset_totals(store::Reader& reader, AppId app) {
  // Each sum is taken in two halves, which cannot overflow.
  const auto halves = [](std::string_view column) {
    return fmt::format("SUM({0} >> 32), SUM({0} & 4294967295)", column);
  };
  std::vector<AssetTotals> totals;
  reader.each({fmt::format("SELECT asset, {}, {}, {} FROM accounts WHERE app = ? GROUP BY asset ORDER BY asset",
                           halves("issued"), halves("retired"), halves("balance")),
               {app}},
              [&](store::Values row) {
                const auto sum = [&](std::size_t high) {
                  return (Total{row[high].number} << 32) + row[high + 1].number;
                };
                totals.push_back({row[0].as<std::string>(), false, sum(1), sum(3), sum(5)});
              });
  for (AssetTotals& one : totals) one.paid_out = is_paid_out(reader, app, one.asset);
  return totals;
}

void serve_assets(api::Registry& registry) {
  registry.read(list_assets);
  registry.write<PutAsset>();
}

std::map<std::string, bool> declared_assets(store::Reader& reader, AppId app) {
  std::map<std::string, bool> scoped;
  for (const Asset& asset : all_assets(reader, app)) scoped[asset.asset] = asset.scoped;
  return scoped;
}

}  // namespace laisee::wallet
