#pragma once

#include <vector>

#include "store/reader.h"
#include "wallet/tables.h"

// How an account's entries are found. An index would cost every entry a write to a page of its own.
// Instead each names the one before it, and every 64th has a mark, from which any page is a short walk.
// The shares that it won from packets have a second trail.
namespace laisee::wallet {

enum class Trail : std::int64_t { all, wins };

inline constexpr std::int64_t kEntriesPerMark = 64;

struct Mark {
  AppId app;
  UserId user_id;
  std::string asset;
  std::int64_t scope;
  Trail trail;
  std::int64_t number;
  Id entry_id;
};
BOOST_DESCRIBE_STRUCT(Mark, (), (app, user_id, asset, scope, trail, number, entry_id))
inline const store::Table<Mark> marks{"entry_marks", {.key_size = 6}};

// Numbers and links the entry, and moves the account on to it. Returns the marks that it needs.
std::vector<Mark> extend_trails(Account& account, Entry& entry, bool is_win);

// Newest first, after leaving out the newest `skip`.
std::vector<Entry> read_trail(store::Reader& reader, const Account& account, Trail trail, std::int64_t skip,
                              std::int64_t count);

// The same for the entries of several accounts together.
std::vector<Entry> read_trails(store::Reader& reader, const std::vector<const Account*>& held, std::int64_t skip,
                               std::int64_t count);

}  // namespace laisee::wallet
