#include "wallet/account_audit.h"

#include <set>

#include "wallet/ledger.h"
#include "wallet/sums.h"
#include "wallet/trail.h"

namespace laisee::wallet {
namespace {

constexpr std::string_view kSameAccount =
    "e.app = a.app AND e.user_id = a.user_id AND e.asset = a.asset AND e.scope = a.scope";
constexpr std::size_t kNamesKeptMax = 100'000;

// Two sets of rows that agree have the same checksum, in whatever order they are read.
using Checksum = std::uint64_t;

Checksum checksum(const Mark& mark) {
  return cache_key(Transcript()
                       .add(raw(mark.user_id))
                       .add(mark.scope)
                       .add(raw(mark.trail))
                       .add(mark.number)
                       .add(raw(mark.entry_id))
                       .bytes())
      .first;
}

// It is linear in the amount and the count, so a sum has the checksum of its parts together.
Checksum checksum(const Sum& sum) {
  const auto [per_coin, per_entry] =
      cache_key(Transcript(200).add(epoch_ms(sum.slot)).add(sum.biz_type).add(sum.label).add(raw(sum.flow)).bytes());
  return (per_coin | 1) * static_cast<Checksum>(sum.amount()) + per_entry * static_cast<Checksum>(sum.entry_count);
}

// Walks each account's entries in order. One finding an account is enough: the rest would follow from it.
class AccountCheck {
 public:
  explicit AccountCheck(Books& books) : books_(books) {}

  std::map<std::pair<AppId, std::string>, AssetSums> run() {
    books_.reader.each({fmt::format("SELECT {}, {} FROM entries e LEFT JOIN accounts a ON {} ORDER BY e.app, "
                                    "e.user_id, e.asset, e.scope, e.number",
                                    entries.column_list("e."), accounts.column_list("a."), kSameAccount)},
                       [&](store::Values row) {
                         const Entry entry = entries.read(row);
                         if (key(entry) != key(counted_))
                           start(entry, accounts.read(row.subspan(entries.columns.size())));
                         take(entry);
                       });
    finish();
    books_.reader.each(
        {fmt::format(
            "SELECT {} FROM accounts a LEFT JOIN entries e ON e.id = a.last_entry_id AND {} WHERE e.id IS NULL",
            accounts.column_list("a."), kSameAccount)},
        [&](store::Values row) { report(accounts.read(row), "its last entries were removed, or its row was edited"); });
    check_derived_rows();
    return std::move(totals_);
  }

 private:
  struct Unmatched {
    Checksum marks = 0;
    Checksum sums = 0;
    // Then these would only repeat its finding.
    bool has_faulty_account = false;
  };

  static std::tuple<AppId, UserId, std::string_view, std::int64_t> key(const auto& row) {
    return {row.app, row.user_id, row.asset, row.scope};
  }

  void start(const Entry& first, const Account& stored) {
    finish();
    stored_ = stored;
    counted_ = {first.app, first.user_id, first.asset, first.scope};
    sum_ = 0;
    problem_ = stored.app == AppId{} ? "it has entries, but its row is gone" : "";
    asset_totals_ = &totals_[{first.app, first.asset}];
    asset_unmatched_ = &unmatched_[{first.app, first.asset}];
    asset_totals_->balances += stored.balance;
  }

  void take(const Entry& entry) {
    if (issues_or_retires(entry.counterparty_kind)) asset_totals_->issued_less_retired += entry.delta;
    asset_unmatched_->sums += checksum(sum_of(entry));
    auto& [first, last] =
        uncovered_.try_emplace({entry.app, slot_of(entry.created_at)}, entry.id, entry.id).first->second;
    first = std::min(first, entry.id);
    last = std::max(last, entry.id);
    sum_ += entry.delta;
    count_issuance(counted_, entry);
    if (!problem_.empty()) return;

    Entry expected{.id = entry.id};
    for (const Mark& mark : extend_trails(counted_, expected, entry.win_number != 0))
      asset_unmatched_->marks += checksum(mark);
    Link link = link_entry(books_.reader.keys(), entry, counted_.chain);
    counted_.chain = std::move(link.chain);
    const auto links = [](const Entry& one) { return std::tie(one.previous_id, one.win_number, one.previous_win_id); };
    if (entry.number != expected.number) {
      problem_ = fmt::format("entry {} is missing", expected.number);
    } else if (link.tag != entry.tag || links(entry) != links(expected)) {
      problem_ =
          fmt::format("entry {} ({}) was edited or forged", entry.number, transaction_text(entry.transaction_id));
    } else if (sum_ != entry.balance_after || sum_ < 0) {
      problem_ = fmt::format("entry {} leaves {}, but the entries up to it sum to {}", entry.number,
                             entry.balance_after, sum_);
    }
  }

  void finish() {
    if (asset_totals_ == nullptr) return;
    const auto ends = [](const Account& one) {
      return std::tie(one.entry_count, one.chain, one.issued, one.retired, one.last_entry_id, one.win_count,
                      one.last_win_id);
    };
    if (!problem_.empty()) {
      report(counted_, problem_);
    } else if (sum_ != stored_.balance) {
      report(counted_, fmt::format("the balance is {}, but its entries sum to {}", stored_.balance, sum_));
    } else if (ends(counted_) != ends(stored_)) {
      report(counted_, "its last entries were removed, or its row was edited");
    }
  }

  void report(const Account& account, std::string_view problem) {
    const std::string name = account_name(books_, account);
    if (reported_.contains(name)) return;
    if (reported_.size() < kNamesKeptMax) reported_.insert(name);
    unmatched_[{account.app, account.asset}].has_faulty_account = true;
    books_.findings.add("{}: {}", name, problem);
  }

  void check_derived_rows() {
    books_.reader.each({marks.select}, [&](store::Values row) {
      const Mark mark = marks.read(row);
      unmatched_[{mark.app, mark.asset}].marks -= checksum(mark);
    });
    for (const auto* table : {&sums, &new_sums}) {
      books_.reader.each({table->select}, [&](store::Values row) {
        const Sum sum = table->read(row);
        unmatched_[{sum.app, sum.asset}].sums -= checksum(sum);
        auto& [first, last] = uncovered_[{sum.app, sum.slot}];
        if (sum.first_id <= first) first = {};
        if (sum.last_id >= last) last = {};
      });
    }
    for (const auto& [slot, ids] : uncovered_) {
      if (ids == std::pair<Id, Id>{} || !reported_.empty()) continue;
      books_.findings.add("app {}: the sums that its statements come from leave out entries made from {}",
                          books_.app_codes[slot.first], epoch_ms(slot.second));
    }
    for (const auto& [asset, left] : unmatched_) {
      if (left.has_faulty_account) continue;
      const std::string name = fmt::format("asset {} (app {})", asset.second, books_.app_codes[asset.first]);
      if (left.marks != 0)
        books_.findings.add("{}: the marks that its history is paged by do not match its entries", name);
      if (left.sums != 0)
        books_.findings.add("{}: the sums that its statements come from do not match its entries", name);
    }
  }

  Books& books_;
  std::map<std::pair<AppId, std::string>, AssetSums> totals_;
  std::map<std::pair<AppId, std::string>, Unmatched> unmatched_;
  std::set<std::string> reported_;
  // Each slot's first and last entry, until a sum is found whose ids reach it.
  std::map<std::pair<AppId, Instant>, std::pair<Id, Id>> uncovered_;

  // Of the account under way.
  AssetSums* asset_totals_ = nullptr;
  Unmatched* asset_unmatched_ = nullptr;
  Account stored_{};
  Account counted_{};
  Total sum_ = 0;
  std::string problem_;
};

}  // namespace

std::string account_name(Books& books, const Account& account) {
  return fmt::format("account of user {} in {} (app {}, scope {})", raw(account.user_id), account.asset,
                     books.app_codes[account.app], account.scope);
}

std::map<std::pair<AppId, std::string>, AssetSums> audit_accounts(Books& books) { return AccountCheck(books).run(); }

}  // namespace laisee::wallet
