#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include "laisee/v1/approvals.pb.h"
#include "laisee/v1/wallet.pb.h"
#include "model.h"

namespace laisee::test {
namespace {

constexpr Coins kThreshold = 3000;

struct Movement {
  std::string id;
  std::string asset;
  std::vector<std::pair<std::int64_t, Coins>> legs;
  bool reversed = false;
};

struct Asked {
  Move move;
  std::int64_t user;
  Coins delta;
  std::int64_t expires_at;
  std::string id{};
  bool decided = false;
};

class WalletModel {
 public:
  explicit WalletModel(Model& model) : m_(model) {}

  Move credit_or_debit() {
    const std::int64_t user = m_.any_user();
    const std::string asset = m_.one_in(5) ? "CRYSTAL" : "COIN";
    const Coins amount = asset == "CRYSTAL" && m_.one_in(10) ? kLargest - m_.between(0, 300) : m_.between(1, 500);
    const Coins delta = m_.one_in(3) ? -amount : amount;
    return {.rpc = delta > 0 ? "Credit" : "Debit",
            .fields = fmt::format(R"("user_id":{},"asset":"{}","amount":{})", user, asset, amount),
            .object =
                [=, this](Objections& no) {
                  if (delta < 0) m_.can_act(no, user);
                  m_.can_change(no, user, asset, delta);
                },
            .apply = with<v1::BalanceChange>([=, this](const auto& answer) {
              EXPECT_EQ(answer.balance_after(), m_.change(user, asset, delta));
              movements_.push_back({answer.transaction_id(), asset, {{user, delta}}});
            })};
  }

  Move transfer() {
    const std::int64_t from = m_.any_user();
    const std::int64_t to = m_.any_user();
    const Coins amount = m_.between(1, 800);
    return {.rpc = "Transfer",
            .fields = fmt::format(R"("from_user_id":{},"to_user_id":{},"asset":"COIN","amount":{})", from, to, amount),
            .object =
                [=, this](Objections& no) {
                  m_.can_act(no.when(from == to, "INVALID_ARGUMENT"), from);
                  m_.can_change(no, from, "COIN", -amount);
                  m_.can_change(no, to, "COIN", amount);
                },
            .apply = with<v1::TransferResponse>([=, this](const auto& answer) {
              EXPECT_EQ(answer.from_balance_after(), m_.change(from, "COIN", -amount));
              EXPECT_EQ(answer.to_balance_after(), m_.change(to, "COIN", amount));
              movements_.push_back({answer.transaction_id(), "COIN", {{from, -amount}, {to, amount}}});
            })};
  }

  std::optional<Move> reverse() {
    if (movements_.empty()) return std::nullopt;
    Movement* original = &m_.recent(movements_, 30);
    return Move{.rpc = "Reverse",
                .fields = fmt::format(R"("transaction_id":"{}")", original->id),
                .object =
                    [=, this](Objections& no) {
                      no.when(original->reversed, "ALREADY_REVERSED");
                      for (const auto& [user, delta] : original->legs) m_.can_change(no, user, original->asset, -delta);
                    },
                .apply =
                    [=, this](const auto*) {
                      original->reversed = true;
                      for (const auto& [user, delta] : original->legs) m_.change(user, original->asset, -delta);
                    }};
  }

  Move freeze() {
    const std::int64_t user = m_.any_user();
    const bool frozen = m_.one_in(10);
    return {.rpc = "UpdateUser",
            .fields = fmt::format(R"("user_id":{},"frozen":{})", user, frozen),
            .takes_id = false,
            .object = [=, this](Objections& no) { no.when(m_.closed.contains(user), "ACCOUNT_CLOSED"); },
            .apply = [=, this](const auto*) { frozen ? void(m_.frozen.insert(user)) : void(m_.frozen.erase(user)); }};
  }

  // A closed user stays among those who call until the next one closes.
  std::optional<Move> close() {
    if (!m_.one_in(3)) return std::nullopt;
    const std::int64_t user = m_.any_user();
    return Move{.rpc = "CloseAccount", .fields = fmt::format(R"("user_id":{})", user), .apply = [=, this](const auto*) {
                  for (std::int64_t& other : m_.users) other = m_.closed.contains(other) ? ++newest_user_ : other;
                  for (const char* asset : {"COIN", "CRYSTAL"}) m_.balances[{user, asset}] = 0;
                  m_.closed.insert(user);
                }};
  }

  Move set_budget() {
    const std::string source = std::array{"codes", "tasks", "house_packets", "grants"}[m_.between(0, 3)];
    const std::string period = m_.one_in(2) ? "daily" : "total";
    const auto known = m_.budgets.find({source, period});
    const Coins limit = (known != m_.budgets.end() && period == "total" ? known->second.spent[0] : 0) +
                        m_.between(0, source == "tasks" ? 4000 : 30'000);
    return {.rpc = "SetBudget",
            .fields = fmt::format(R"("asset":"{}","source":"{}","period":"{}","limit":{})",
                                  source == "tasks" ? "CRYSTAL" : "COIN", source, period, limit),
            .apply = [=, this](const auto*) { m_.budgets[{source, period}].limit = limit; }};
  }

  Move adjust() {
    const std::int64_t user = m_.any_user();
    const Coins delta = m_.between(1, 900) * (m_.one_in(2) ? -1 : 1);
    Move move{.rpc = "Adjust",
              .operator_name = m_.one_in(2) ? "ann" : "bo",
              .fields = fmt::format(R"("user_id":{},"asset":"COIN","delta":{},"reason":"r")", user, delta),
              .command_id = fmt::format("adjust {}", ++adjustments_)};
    const Move plain = move;
    move.object = [=, this](Objections& no) {
      m_.can_change(no, user, "COIN", delta);
      if (!no.empty() || used_today(plain.operator_name).second + std::abs(delta) <= kThreshold) return;
      const bool waits = pending(plain) != nullptr;
      const bool too_many = std::ranges::count_if(asked_, [&](const Asked& one) {
                              return is_pending(one) && one.move.operator_name == plain.operator_name;
                            }) >= 50;
      no.when(true, !waits && too_many ? "RATE_LIMITED" : "APPROVAL_REQUIRED");
      if (!waits && !too_many) asked_.push_back({plain, user, delta, m_.now + 7 * kDayMs});
    };
    move.refused = [=, this](const Refusal& refusal) {
      if (refusal.code.name == "APPROVAL_REQUIRED")
        pending(plain)->id = refusal.message.substr(refusal.message.find("apr_"), 20);
    };
    move.apply = with<v1::BalanceChange>([=, this](const auto& answer) {
      EXPECT_EQ(answer.balance_after(), m_.change(user, "COIN", delta));
      (used_[plain.operator_name] = used_today(plain.operator_name)).second += std::abs(delta);
      if (Asked* superseded = pending(plain)) superseded->decided = true;
    });
    return move;
  }

  // The list is kept short by deciding the oldest, and forgetting it once it has been decided twice.
  std::optional<Move> decide() {
    if (asked_.empty()) return std::nullopt;
    const bool approves = !m_.one_in(3);
    const std::string by = m_.one_in(2) ? "ann" : "bo";
    const Asked asked = asked_.front();
    const bool open = is_pending(asked);
    if (!open) asked_.pop_front();
    return Move{.rpc = approves ? "Approve" : "Reject",
                .operator_name = by,
                .fields = fmt::format(R"("approval_id":"{}")", asked.id),
                .takes_id = false,
                .alone = true,
                .object =
                    [=, this](Objections& no) {
                      no.when(!open, "APPROVAL_DECIDED").when(approves && by == asked.move.operator_name, "FORBIDDEN");
                      if (approves) m_.can_change(no, asked.user, "COIN", asked.delta);
                    },
                .apply =
                    [=, this](const auto*) {
                      asked_.front().decided = true;
                      if (!approves) return;
                      m_.change(asked.user, "COIN", asked.delta);
                      m_.note_done(asked.move);
                    }};
  }

 private:
  [[nodiscard]] bool is_pending(const Asked& asked) const { return !asked.decided && m_.now < asked.expires_at; }

  Asked* pending(const Move& move) {
    const auto found = std::ranges::find_if(
        asked_, [&](const Asked& one) { return is_pending(one) && one.move.command_id == move.command_id; });
    return found != asked_.end() ? &*found : nullptr;
  }

  // The day, and the amount.
  std::pair<std::int64_t, Coins> used_today(const std::string& name) {
    return used_[name].first >= m_.now / kDayMs ? used_[name] : std::pair{m_.now / kDayMs, Coins{0}};
  }

  Model& m_;
  std::deque<Movement> movements_;
  std::deque<Asked> asked_;
  std::map<std::string, std::pair<std::int64_t, Coins>> used_;
  std::int64_t adjustments_ = 0;
  std::int64_t newest_user_ = 1000;
};

}  // namespace

void model_wallet(Model& model) {
  model.ask("UpdateApprovalConfig", fmt::format(R"("enabled":true,"threshold":{})", kThreshold));
  const auto wallet = std::make_shared<WalletModel>(model);
  model.add(200, [wallet] { return wallet->credit_or_debit(); });
  model.add(80, [wallet] { return wallet->transfer(); });
  model.add(30, [wallet] { return wallet->reverse(); });
  model.add(10, [wallet] { return wallet->freeze(); });
  model.add(1, [wallet] { return wallet->close(); });
  model.add(6, [wallet] { return wallet->set_budget(); });
  model.add(6, [wallet] { return wallet->adjust(); });
  model.add(4, [wallet] { return wallet->decide(); });
  model.chores.emplace_back([&model] {
    for (const char* job : {"close_accounts", "fold_sums", "number_events"}) model.work(job);
  });
}

}  // namespace laisee::test
