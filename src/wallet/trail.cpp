#include "wallet/trail.h"

#include <fmt/format.h>

#include <algorithm>

namespace laisee::wallet {
namespace {

// MySQL stops a recursion at 1,000 steps.
constexpr std::int64_t kWalkMax = 500;

// The entries numbered from `oldest` to `newest`.
void walk(store::Reader& reader, const Account& account, Trail trail, std::int64_t oldest, std::int64_t newest,
          std::vector<Entry>& found) {
  const bool wins = trail == Trail::wins;
  store::Sql sql(fmt::format("WITH RECURSIVE walk (id, next_id, place) AS (SELECT id, {}, {} FROM entries WHERE id =",
                             wins ? "previous_win_id" : "previous_id", wins ? "win_number" : "number"));
  const std::int64_t marked = (newest + kEntriesPerMark - 1) / kEntriesPerMark * kEntriesPerMark;
  if (marked >= (wins ? account.win_count : account.entry_count)) {
    sql.add("?", {wins ? account.last_win_id : account.last_entry_id});
  } else {
    sql.add("(SELECT entry_id FROM entry_marks WHERE " + marks.key_condition(marks.layout.key_size) + ")",
            {account.app, account.user_id, account.asset, account.scope, trail, marked});
  }
  static const std::string columns = entries.column_list("e.");
  sql.add(fmt::format("UNION ALL SELECT e.id, e.{}, w.place - 1 FROM walk w CROSS JOIN entries e WHERE e.id = "
                      "w.next_id AND w.place > ?) "
                      "SELECT {} FROM walk w CROSS JOIN entries e WHERE e.id = w.id AND w.place <= ?",
                      wins ? "previous_win_id" : "previous_id", columns),
          {oldest, newest});
  const std::ptrdiff_t start = std::ssize(found);
  reader.each(sql, [&](store::Values row) { found.push_back(entries.read(row)); });
  std::ranges::sort(found.begin() + start, found.end(), std::greater{}, &Entry::number);
}

bool is_older(const Entry& a, const Entry& b) { return std::tie(a.created_at, a.id) < std::tie(b.created_at, b.id); }

// Leaps over most of the newest `skip` entries without reading them, and says how many of each account's that was.
// Of k accounts, the one whose (skip / k)th entry is the newest has that many among them.
std::vector<std::int64_t> leap(store::Reader& reader, const std::vector<const Account*>& held, std::int64_t& skip) {
  constexpr std::int64_t kShortestLeap = 100;
  std::vector<std::int64_t> passed(held.size());
  for (std::int64_t stride = 0; (stride = skip / std::ssize(held)) >= (held.size() == 1 ? 1 : kShortestLeap);) {
    std::optional<std::pair<std::size_t, Entry>> newest;
    for (std::size_t i = 0; i < held.size(); ++i) {
      if (passed[i] == held[i]->entry_count) continue;
      for (Entry& entry :
           read_trail(reader, *held[i], Trail::all, std::min(passed[i] + stride, held[i]->entry_count) - 1, 1)) {
        if (!newest || is_older(newest->second, entry)) newest = {i, std::move(entry)};
      }
    }
    if (!newest) break;
    const std::int64_t leapt = std::min(stride, held[newest->first]->entry_count - passed[newest->first]);
    passed[newest->first] += leapt;
    skip -= leapt;
  }
  return passed;
}

}  // namespace

std::vector<Mark> extend_trails(Account& account, Entry& entry, bool is_win) {
  std::vector<Mark> needed;
  const auto mark = [&](Trail trail, std::int64_t number) {
    if (number % kEntriesPerMark == 0)
      needed.push_back({account.app, account.user_id, account.asset, account.scope, trail, number, entry.id});
  };
  entry.previous_id = std::exchange(account.last_entry_id, entry.id);
  mark(Trail::all, entry.number = ++account.entry_count);
  if (!is_win) return needed;
  entry.previous_win_id = std::exchange(account.last_win_id, entry.id);
  mark(Trail::wins, entry.win_number = ++account.win_count);
  return needed;
}

std::vector<Entry> read_trail(store::Reader& reader, const Account& account, Trail trail, std::int64_t skip,
                              std::int64_t count) {
  std::vector<Entry> found;
  std::int64_t newest = (trail == Trail::wins ? account.win_count : account.entry_count) - skip;
  const std::int64_t oldest = std::max<std::int64_t>(1, newest - count + 1);
  for (; newest >= oldest; newest -= kWalkMax)
    walk(reader, account, trail, std::max(oldest, newest - kWalkMax + 1), newest, found);
  return found;
}

std::vector<Entry> read_trails(store::Reader& reader, const std::vector<const Account*>& held, std::int64_t skip,
                               std::int64_t count) {
  if (held.empty()) return {};
  const std::vector<std::int64_t> passed = leap(reader, held, skip);
  // Each is oldest first, so that its newest can be popped.
  std::vector<std::vector<Entry>> next;
  for (std::size_t i = 0; i < held.size(); ++i) {
    std::ranges::reverse(next.emplace_back(read_trail(reader, *held[i], Trail::all, passed[i], skip + count)));
  }
  std::vector<Entry> found;
  while (std::ssize(found) < count) {
    std::erase_if(next, [](const std::vector<Entry>& one) { return one.empty(); });
    if (next.empty()) break;
    auto& newest = *std::ranges::max_element(next, is_older,
                                             [](const std::vector<Entry>& one) -> const Entry& { return one.back(); });
    if (skip-- <= 0) found.push_back(std::move(newest.back()));
    newest.pop_back();
  }
  return found;
}

}  // namespace laisee::wallet
