#include "wallet/tables.h"

#include "wallet/ledger.h"

namespace laisee::wallet {

std::vector<Asset> built_in_assets(AppId app) {
  return {{app, "COIN", "", false, false, false},
          {app, "CRYSTAL", "", true, false, false},
          {app, "EXP", "", true, false, false}};
}

std::optional<Asset> find_asset(store::RowSource& source, AppId app, std::string_view asset) {
  if (const Asset* stored = source.find(assets, {app, asset})) return *stored;
  for (Asset& built_in : built_in_assets(app)) {
    if (built_in.asset == asset) return std::move(built_in);
  }
  return std::nullopt;
}

void count_issuance(Account& account, const Entry& entry) {
  if (!issues_or_retires(entry.counterparty_kind)) return;
  std::int64_t& sum = entry.delta > 0 ? account.issued : account.retired;
  sum = saturate(entry.delta > 0 ? Total{sum} + entry.delta : Total{sum} - entry.delta);
}

// The fields are listed by hand, so that a column added later cannot change old entries' tags.
Link link_entry(const Keyring& keys, const Entry& entry, std::string_view chain) {
  Transcript transcript(400);
  transcript.add(chain)
      .add(raw(entry.id))
      .add(raw(entry.app))
      .add(raw(entry.user_id))
      .add(entry.asset)
      .add(entry.scope);
  transcript.add(entry.number)
      .add(entry.delta)
      .add(entry.balance_after)
      .add(raw(entry.transaction_id))
      .add(entry.biz_type);
  transcript.add(entry.counterparty_kind).add(raw(entry.source_id)).add(entry.counterparty).add(entry.command_id);
  transcript.add(entry.label).add(entry.reason).add(epoch_ms(entry.created_at));
  const Bytes hash = keys.tag(Keyring::Purpose::ledger, transcript.bytes(), 24);
  return {Bytes{hash.substr(0, 12)}, Bytes{hash.substr(12)}};
}

User user_of(store::RowSource& source, AppId app, UserId user) {
  const User* stored = source.find(users, {app, user});
  return stored != nullptr ? *stored : User{app, user};
}

}  // namespace laisee::wallet
