#include "wallet/audit.h"

#include "wallet/ledger.h"
#include "wallet/payouts.h"
#include "wallet/tables.h"

namespace laisee::wallet {
namespace {

constexpr std::string_view kSameAccount =
    "e.app = a.app AND e.user_id = a.user_id AND e.asset = a.asset AND e.scope = a.scope";

std::string account_name(Books& books, store::Values key) {
  return fmt::format("account of user {} in {} (app {}, scope {})", key[1].number, key[2].text,
                     books.app_codes[key[0].as<AppId>()], key[3].number);
}

struct Sums {
  Total issued_less_retired = 0;
  Total balances = 0;
};

// Walks each account's entries in order. One finding an account is enough: the rest would follow from it.
class ChainCheck {
 public:
  explicit ChainCheck(Books& books) : books_(books) {}

  std::map<std::pair<AppId, std::string>, Sums> run() {
    const store::Sql sql(fmt::format("SELECT {}, {} FROM accounts a LEFT JOIN entries e ON {} ORDER BY {}, e.number",
                                     accounts.column_list("a."), entries.column_list("e."), kSameAccount,
                                     accounts.column_list("a.", 4)));
    books_.reader.each(sql, [&](store::Values row) {
      const Account account = accounts.read(row);
      if (key(account) != key(stored_)) start(account, row);
      const Entry entry = entries.read(row.subspan(accounts.columns.size()));
      if (entry.id != Id{}) take(entry);
    });
    finish();
    return std::move(totals_);
  }

 private:
  static std::tuple<AppId, UserId, std::string_view, std::int64_t> key(const Account& account) {
    return {account.app, account.user_id, account.asset, account.scope};
  }

  void start(const Account& account, store::Values row) {
    finish();
    stored_ = account;
    name_ = account_name(books_, row);
    counted_ = {};
    sum_ = count_ = 0;
    chain_.clear();
    problem_.clear();
    totals_[{account.app, account.asset}].balances += account.balance;
  }

  void take(const Entry& entry) {
    if (issues_or_retires(entry.counterparty_kind)) {
      totals_[{entry.app, entry.asset}].issued_less_retired += entry.delta;
    }
    sum_ += entry.delta;
    count_issuance(counted_, entry);
    if (!problem_.empty()) return;
    Link link = link_entry(books_.reader.keys(), entry, chain_);
    chain_ = std::move(link.chain);
    if (entry.number != ++count_) {
      problem_ = fmt::format("entry {} is missing", count_);
    } else if (link.tag != entry.tag) {
      problem_ =
          fmt::format("entry {} ({}) was edited or forged", entry.number, transaction_text(entry.transaction_id));
    } else if (sum_ != entry.balance_after || sum_ < 0) {
      problem_ = fmt::format("entry {} leaves {}, but the entries up to it sum to {}", entry.number,
                             entry.balance_after, sum_);
    }
  }

  void finish() {
    if (name_.empty()) return;
    if (problem_.empty() && sum_ != stored_.balance) {
      problem_ = fmt::format("the balance is {}, but its entries sum to {}", stored_.balance, sum_);
    }
    if (problem_.empty() && (count_ != stored_.entry_count || chain_ != stored_.chain || count_ == 0 ||
                             counted_.issued != stored_.issued || counted_.retired != stored_.retired)) {
      problem_ = "its last entries were removed, or its row was edited";
    }
    if (!problem_.empty()) books_.findings.add("{}: {}", name_, problem_);
  }

  Books& books_;
  std::map<std::pair<AppId, std::string>, Sums> totals_;
  Account stored_{};
  Account counted_{};
  std::string name_;
  Total sum_ = 0;
  std::int64_t count_ = 0;
  Bytes chain_;
  std::string problem_;
};

void audit_orphans(Books& books) {
  books.reader.each({fmt::format("SELECT DISTINCT e.app, e.user_id, e.asset, e.scope FROM entries e "
                                 "WHERE NOT EXISTS (SELECT 1 FROM accounts a WHERE {})",
                                 kSameAccount)},
                    [&](store::Values row) {
                      books.findings.add("{}: it has entries, but its row is gone", account_name(books, row));
                    });
}

void audit_payouts(Books& books) {
  const auto report = [&](std::string_view problem) {
    return [&books, problem](store::Values row) {
      books.findings.add("payout {}: {}", format_id(kPayoutPrefix, row[0].as<Id>()), problem);
    };
  };
  books.reader.each(
      {"SELECT p.id FROM payouts p LEFT JOIN entries e ON e.id = p.id AND e.app = p.app AND e.user_id = p.user_id "
       "AND e.asset = p.asset AND e.scope = p.scope AND e.delta = p.amount WHERE e.id IS NULL"},
      report("no entry matches it"));
  books.reader.each({"SELECT e.id FROM assets s JOIN entries e ON e.app = s.app AND e.asset = s.asset "
                     "WHERE s.paid_out = 1 AND e.delta > 0 AND NOT EXISTS (SELECT 1 FROM payouts p WHERE p.id = e.id)"},
                    report("its entry is there, but it is gone"));
  books.reader.each(
      {"SELECT a.app, a.user_id, a.asset, a.scope FROM assets s JOIN accounts a ON a.app = s.app AND a.asset = s.asset "
       "WHERE s.paid_out = 1 AND a.balance <> (SELECT COALESCE(SUM(p.amount), 0) FROM payouts p WHERE p.app = a.app "
       "AND p.user_id = a.user_id AND p.asset = a.asset AND p.scope = a.scope AND p.state + 0 <> ?)",
       {PayoutState::cancelled}},
      [&](store::Values row) {
        books.findings.add("{}: its payouts do not sum to its total", account_name(books, row));
      });
}

}  // namespace

// The two sides are merged by sorting, which needs no index and no memory of ours.
void audit_caused(Books& books, const Caused& caused) {
  const store::Sql sql(
      fmt::format("SELECT app, source_id, user_id, transaction_id, SUM(row_count), SUM(entry_count), MAX(name) FROM ("
                  "SELECT app, source_id, user_id, transaction_id, amount, 1 AS row_count, 0 AS entry_count, '' AS "
                  "name FROM ({}) "
                  "caused UNION ALL "
                  "SELECT app, source_id, user_id, transaction_id, -delta, 0, 1, counterparty FROM entries WHERE "
                  "biz_type = ?) sides "
                  "GROUP BY app, source_id, user_id, transaction_id HAVING SUM(amount) <> 0 OR SUM(row_count) = 0 OR "
                  "SUM(entry_count) = 0",
                  caused.rows),
      {caused.biz_type});
  books.reader.each(sql, [&](store::Values row) {
    const char* problem = row[4].number == 0   ? "its entries are there, but it is gone"
                          : row[5].number == 0 ? "it has no entry"
                                               : "its entries are for another amount";
    books.findings.add("{} {} of user {} (app {}, {}): {}", caused.what,
                       row[6].text.empty() ? format_id(caused.id_prefix, row[1].as<Id>()) : row[6].as<std::string>(),
                       row[2].number, books.app_codes[row[0].as<AppId>()], transaction_text(row[3].as<Id>()), problem);
  });
}

void audit(Books& books) {
  auto totals = ChainCheck(books).run();
  audit_orphans(books);
  audit_payouts(books);
  for (const auto& [asset, held] : books.held_in_packets) totals.try_emplace(asset);
  for (const auto& [asset, total] : totals) {
    const Total held = books.held_in_packets[asset];
    if (total.issued_less_retired == total.balances + held) continue;
    books.findings.add("asset {} (app {}): issued less retired is {}, but balances are {} and packets hold {}",
                       asset.second, books.app_codes[asset.first], total.issued_less_retired, total.balances, held);
  }
}

}  // namespace laisee::wallet
