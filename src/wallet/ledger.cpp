#include "wallet/ledger.h"

#include "access/directory.h"
#include "core/ensure.h"
#include "core/text.h"
#include "wallet/payouts.h"
#include "wallet/sums.h"
#include "wallet/tables.h"
#include "wallet/trail.h"

namespace laisee::wallet {
namespace {

std::unexpected<Refusal> undeclared(std::string_view asset) {
  return refuse(kInvalidArgument, "the asset \"{}\" is not declared: PUT /api/v1/admin/assets/{{asset}} declares one",
                excerpt(asset));
}

Account account_of(store::RowSource& source, const Holding& holding, const Asset& asset) {
  const std::int64_t scope = asset.scoped ? holding.star : 0;
  const Account* stored = source.find(accounts, {holding.app, holding.user, holding.asset, scope});
  return stored != nullptr ? *stored : Account{holding.app, holding.user, asset.asset, scope};
}

Status check_room_for(const Account& account, Coins delta) {
  if (account.balance + delta < 0) {
    return refuse(kInsufficientBalance, "the balance is {} {}, and this needs {}", account.balance, account.asset,
                  -delta);
  }
  if (account.balance + delta > kMaxAmount) return refuse(kBalanceLimit, "a balance may be at most {}", kMaxAmount);
  return {};
}

}  // namespace

void want(store::Wants& wants, const Holding& holding) {
  wants.add(assets, {holding.app, holding.asset});
  // Asking for both scopes is cheaper than a round trip to learn whether the asset is scoped.
  wants.add(accounts, {holding.app, holding.user, holding.asset, 0});
  if (holding.star != 0) wants.add(accounts, {holding.app, holding.user, holding.asset, holding.star});
  want_user(wants, holding.app, holding.user);
}

void want(store::Wants& wants, AppId app, UserId user, std::int64_t star, const Rewards& rewards) {
  want_user(wants, app, user);
  for (const v1::Reward& reward : rewards) want(wants, {app, user, reward.asset(), star});
}

void want_take_back(store::Wants& wants, AppId app, UserId user, std::int64_t star, const Rewards& rewards,
                    Id paid_by) {
  want(wants, app, user, star, rewards);
  for (int i = 0; i < rewards.size(); ++i) wants.add(payouts, {raw(paid_by) + i});
}

void want_user(store::Wants& wants, AppId app, UserId user) { wants.add(users, {app, user}); }

void want_assets(store::Wants& wants, AppId app, const Rewards& rewards) {
  for (const v1::Reward& reward : rewards) wants.add(assets, {app, reward.asset()});
}

bool is_closed(store::RowSource& source, AppId app, UserId user) {
  const User* stored = source.find(users, {app, user});
  return stored != nullptr && stored->is_closed();
}

Status require_active(store::RowSource& source, AppId app, UserId user) {
  const User* stored = source.find(users, {app, user});
  if (stored == nullptr) return {};
  if (stored->is_closed()) return access::account_closed();
  if (stored->frozen) return refuse(kUserFrozen, "this user is frozen, and cannot spend, claim or redeem");
  return {};
}

Status check_rewards(store::RowSource& source, AppId app, const Rewards& rewards) {
  for (const v1::Reward& reward : rewards) {
    if (!find_asset(source, app, reward.asset())) return undeclared(reward.asset());
    if (std::ranges::count(rewards, reward.asset(), &v1::Reward::asset) > 1) {
      return refuse(kInvalidArgument, "the rewards name {} twice", reward.asset());
    }
  }
  return {};
}

Coins balance_of(store::RowSource& source, const Holding& holding) {
  const auto asset = find_asset(source, holding.app, holding.asset);
  return asset ? account_of(source, holding, *asset).balance : 0;
}

bool is_paid_out(store::RowSource& source, AppId app, std::string_view asset) {
  const auto found = find_asset(source, app, asset);
  return found && found->paid_out;
}

Result<Coins> Transaction::post(const Holding& holding, Coins delta) {
  if (delta < 0 || !is_closed(txn_, holding.app, holding.user)) return write_entry(holding, delta, cause);
  if (cause.counterparty_kind != kPacketKind) return access::account_closed();
  Result<Coins> balance = write_entry(holding, delta, cause);
  if (!balance || is_paid_out(txn_, holding.app, holding.asset)) return balance;
  return write_entry(holding, -delta, {kClosureType, kClosureType});
}

Status Transaction::pay(AppId app, UserId user, std::int64_t star, const Rewards& rewards) {
  LAISEE_TRY(check_rewards(txn_, app, rewards));
  if (rewards.size() > kTransactionSpan / 2)
    return refuse(kInvalidArgument, "one payment may have at most {} assets", kTransactionSpan / 2);
  for (const v1::Reward& reward : rewards) {
    const Holding holding{app, user, reward.asset(), star};
    LAISEE_TRY(check_room_for({.balance = balance_of(txn_, holding)}, reward.amount()));
  }
  const Budgets limits{app, cause.budget};
  if (!cause.budget.empty()) LAISEE_TRY(limits.check(txn_, rewards));
  std::vector<Id> entry_ids;
  for (const v1::Reward& reward : rewards) {
    LAISEE_TRY(post({app, user, reward.asset(), star}, reward.amount()));
    entry_ids.push_back(last_entry_id_);
  }
  if (!cause.budget.empty()) limits.charge(txn_, rewards, id_, entry_ids);
  return {};
}

std::vector<Coins> Transaction::take_back(AppId app, UserId user, std::int64_t star, const Rewards& rewards,
                                          Id paid_by) {
  std::vector<Coins> taken;
  for (const v1::Reward& reward : rewards) {
    const Holding holding{app, user, reward.asset(), star};
    if (is_paid_out(txn_, app, reward.asset())) {
      taken.push_back(cancel_payout(Id{raw(paid_by) + std::ssize(taken)}));
    } else if (taken.emplace_back(std::min(reward.amount(), balance_of(txn_, holding))) > 0) {
      ensure(post(holding, -taken.back()).has_value(), "what a balance holds can be taken");
    }
  }
  return taken;
}

Coins Transaction::cancel_payout(Id payout_id) {
  const Payout* stored = txn_.find(wallet::payouts, {payout_id});
  if (stored == nullptr || stored->state != PayoutState::pending || stored->ever_sent) return 0;
  Payout payout = *stored;
  ensure(write_entry({payout.app, payout.user_id, payout.asset, payout.scope}, -payout.amount, cause, true).has_value(),
         "a payout is part of its account's total");
  payout.settle(PayoutState::cancelled, txn_.now());
  txn_.put(wallet::payouts, std::move(payout));
  return stored->amount;
}

Result<Coins> Transaction::write_entry(const Holding& holding, Coins delta, const Cause& why, bool cancelling) {
  ensure(delta != 0 && delta >= -kMaxAmount && delta <= kMaxAmount, "an entry moves a valid amount");
  auto asset = find_asset(txn_, holding.app, holding.asset);
  if (!asset) return undeclared(holding.asset);
  const bool pays_out = asset->paid_out && holding.user != kHouse;
  if (pays_out && delta < 0 && !cancelling) {
    return refuse(kInvalidArgument, "{} is paid out to the app, so it cannot be spent or taken back here",
                  asset->asset);
  }
  Account account = account_of(txn_, holding, *asset);
  LAISEE_TRY(check_room_for(account, delta));

  const Id entry_id = last_entry_id_ = id_ == Id{} ? id_ = txn_.new_transaction_id() : txn_.new_id();
  ensure(raw(entry_id) - raw(id_) < kTransactionSpan, "a transaction's entries are close together");
  const Coins balance = account.balance += delta;
  Entry entry{.id = entry_id,
              .app = account.app,
              .user_id = account.user_id,
              .asset = account.asset,
              .scope = account.scope,
              .delta = delta,
              .balance_after = balance,
              .transaction_id = id_,
              .biz_type = std::string(why.biz_type),
              .counterparty_kind = std::string(why.counterparty_kind),
              .source_id = why.source,
              .counterparty = why.counterparty,
              .command_id = std::string(why.command_id.empty() ? txn_.command_id() : why.command_id),
              .label = std::string(why.label),
              .reason = std::string(why.reason),
              .created_at = txn_.now()};
  for (Mark& mark : extend_trails(account, entry, why.is_win)) txn_.insert(marks, std::move(mark));
  count_issuance(account, entry);
  count_entry(txn_, entry);
  Link link = link_entry(txn_.keys(), entry, account.chain);
  entry.tag = std::move(link.tag);
  account.chain = std::move(link.chain);

  if (pays_out && delta > 0) {
    Payout payout{entry_id,   account.app, account.user_id, account.asset,        account.scope,
                  delta,      id_,         entry.biz_type,  PayoutState::pending, 0,
                  txn_.now(), "",          txn_.now()};
    *payouts.Add() = describe(payout, false);
    txn_.insert(wallet::payouts, std::move(payout));
  }
  txn_.insert(entries, std::move(entry));
  txn_.put(accounts, std::move(account));
  if (!std::exchange(asset->has_entries, true)) txn_.put(assets, std::move(*asset));
  return balance;
}

}  // namespace laisee::wallet
