#pragma once

#include "core/crypto.h"
#include "store/table.h"

// The wallet's own tables. Other features go through ledger.h and audit.h.
namespace laisee::wallet {

struct Asset {
  AppId app;
  std::string asset;
  std::string name;
  bool scoped;
  bool paid_out;
  // Set with the first entry, so that a change of kind cannot slip past it.
  bool has_entries;
};
BOOST_DESCRIBE_STRUCT(Asset, (), (app, asset, name, scoped, paid_out, has_entries))
inline const store::Table<Asset> assets{"assets", {.key_size = 2, .stage = store::Stage::assets}};

// The assets that every app has. They get a row when they are first used or changed.
std::vector<Asset> built_in_assets(AppId app);
std::optional<Asset> find_asset(store::RowSource& source, AppId app, std::string_view asset);

// Only users who were ever frozen or closed have a row.
struct User {
  AppId app;
  UserId user_id;
  bool frozen;
  std::string reason;
  Instant closed_at;
  Instant erased_at;
  // When the closing job is next to look at it; the epoch if it is done.
  Instant due_at;

  [[nodiscard]] bool is_closed() const { return closed_at != Instant{}; }
};
BOOST_DESCRIBE_STRUCT(User, (), (app, user_id, frozen, reason, closed_at, erased_at, due_at))
inline const store::Table<User> users{"users",
                                      {.key_size = 2, .stage = store::Stage::users, .indexes = {{{"due_at"}}}}};

User user_of(store::RowSource& source, AppId app, UserId user);

struct Account {
  AppId app;
  UserId user_id;
  std::string asset;
  std::int64_t scope;
  Coins balance;
  std::int64_t entry_count;
  // The sums of what came from and went to outside the books. Each stops at the largest number.
  std::int64_t issued;
  std::int64_t retired;
  // The half of the last entry's hash that the entry does not hold. So it cannot be put back to
  // what it was before that entry by someone who only has today's rows.
  Bytes chain;
  // The ends of its two trails; see trail.h.
  Id last_entry_id;
  std::int64_t win_count;
  Id last_win_id;
};
BOOST_DESCRIBE_STRUCT(Account, (),
                      (app, user_id, asset, scope, balance, entry_count, issued, retired, chain, last_entry_id,
                       win_count, last_win_id))
inline const store::Table<Account> accounts{"accounts",
                                            {.key_size = 4, .stage = store::Stage::accounts, .locked = true}};

// Entries are stored in the order of their commits, where writing them is cheapest.
struct Entry {
  Id id;
  AppId app;
  UserId user_id;
  std::string asset;
  std::int64_t scope;
  // From 1 in each account, without gaps.
  std::int64_t number;
  Coins delta;
  Coins balance_after;
  // The id of the transaction's first entry. The others follow it closely.
  Id transaction_id;
  std::string biz_type;
  std::string counterparty_kind;
  Id source_id;
  std::string counterparty;
  std::string command_id;
  std::string label;
  std::string reason;
  Instant created_at;
  Bytes tag;
  Id previous_id;
  // Both are 0 unless it is a share of a packet.
  std::int64_t win_number;
  Id previous_win_id;
};
BOOST_DESCRIBE_STRUCT(Entry, (),
                      (id, app, user_id, asset, scope, number, delta, balance_after, transaction_id, biz_type,
                       counterparty_kind, source_id, counterparty, command_id, label, reason, created_at, tag,
                       previous_id, win_number, previous_win_id))
inline const store::Table<Entry> entries{"entries", {}};

// Adds the entry to the account's `issued` or `retired`, if it is either.
void count_issuance(Account& account, const Entry& entry);

struct Link {
  Bytes tag;
  Bytes chain;
};

// A keyed hash of all of the entry but its tag, and of the account's chain before it.
Link link_entry(const Keyring& keys, const Entry& entry, std::string_view chain);

struct Reversal {
  Id transaction_id;
  Id reversed_by;
};
BOOST_DESCRIBE_STRUCT(Reversal, (), (transaction_id, reversed_by))
inline const store::Table<Reversal> reversals{"reversals", {.stage = store::Stage::last}};

}  // namespace laisee::wallet
