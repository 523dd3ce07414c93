#include "packets/funding.h"

#include "events/events.h"
#include "packets/rules.h"
#include "store/receipts.h"

namespace laisee::packets {

Result<v1::RedPacketConfig> sending_config(store::RowSource& source, AppId app) {
  v1::RedPacketConfig config = config_of(source, app);
  if (!config.enabled()) return refuse(kDisabled, "red packets are off: set \"enabled\" in the config");
  return config;
}

Result<rooms::Room> room_for(const rooms::Room* registered, const rooms::Room& unregistered,
                             std::int64_t stated_region) {
  rooms::Room room = registered != nullptr ? *registered : unregistered;
  if (stated_region != 0) room.region_id = stated_region;
  if (registered == nullptr && room.region_id == 0)
    return refuse(kNotFound, "there is no room \"{}\": register it, or set default_region_id in the config",
                  room.room_id);
  return room;
}

bool gets_banner(const Packet& packet, const rooms::Room& room, const v1::RedPacketConfig& config) {
  return !room.members_only && !packet.for_recipients && packet.total_amount >= config.banner_min_amount();
}

void want_funding(store::Wants& wants, AppId app, Funding funding, UserId sender) {
  wallet::want(wants, coins_of(app, sender));
  if (funding == Funding::prepaid) wallet::want(wants, coins_of(app, wallet::kHouse));
  if (funding == Funding::house) wallet::Budgets{app, wallet::kHouseBudget}.want(wants);
}

Status fund(store::Txn& txn, Packet& packet, const api::Caller& caller) {
  wallet::Transaction transaction(txn, {});
  const bool by_player = packet.funding == Funding::player;
  if (!by_player) {
    const bool by_house = packet.funding == Funding::house;
    transaction.cause = {.biz_type = by_house ? kHouseFundingType : kPrepaidFundingType,
                         .counterparty_kind = caller.audience == api::Audience::admin ? "operator" : "backend",
                         .source = packet.id,
                         .counterparty = caller.principal->actor,
                         .budget = by_house ? wallet::kHouseBudget : ""};
    LAISEE_TRY(transaction.pay(packet.app, wallet::kHouse, 0, wallet::one_reward(wallet::kCoin, packet.total_amount)));
  }
  transaction.cause = cause_of(packet, kCreateType);
  LAISEE_TRY(
      transaction.post(coins_of(packet.app, by_player ? packet.sender_user_id : wallet::kHouse), -packet.total_amount));
  packet.transaction_id = transaction.id();
  store_shares(txn, packet.id, split_shares(packet.split, packet.total_amount, packet.packet_count, txn.random()));
  return {};
}

void announce(store::Txn& txn, Packet& packet) {
  packet.announced = true;
  packet.due_at = packet.is_lottery() ? packet.draw_at : packet.expires_at;
  v1::Event event = event_about(packet);
  event.set_packet_type(packet.packet_type);
  event.set_region_id(packet.region_id);
  event.set_total_amount(packet.total_amount);
  event.set_open_at_ms(epoch_ms(packet.open_at));
  event.set_expires_at_ms(epoch_ms(packet.expires_at));
  if (packet.is_lottery()) event.set_draw_at_ms(epoch_ms(packet.draw_at));
  event.set_greeting(packet.greeting);
  event.set_transaction_id(wallet::transaction_text(packet.transaction_id));
  event.set_banner(packet.banner && txn.now() < packet.expires_at);
  if (!packet.passphrase_tag.empty()) event.set_has_passphrase(true);
  if (packet.min_level > 0) event.set_min_level(packet.min_level);
  if (packet.for_recipients) event.set_for_recipients(true);
  events::emit(txn, packet.app, "red_packet.created", event);
}

void want_refund(store::Wants& wants, const Packet& packet) {
  wallet::want(wants, coins_of(packet.app, packet.sender_user_id));
  if (packet.funding == Funding::house)
    wallet::Budgets{packet.app, wallet::kHouseBudget}.want_return(wants, packet.transaction_id);
}

void refund(store::Txn& txn, Packet& packet) {
  wallet::Transaction transaction(txn, cause_of(packet, kRefundType));
  const std::string command_id = fmt::format("{}:{}", kRefundType, packet_text(packet));
  transaction.cause.command_id = command_id;
  const wallet::Holding sender = coins_of(packet.app, packet.sender_user_id);
  Result<Coins> balance = transaction.post(sender, packet.remaining_amount);
  packet.state = balance ? State::refunded : State::refunding;
  if (!balance) return;
  if (packet.funding == Funding::house) {
    transaction.cause = {kHouseReturnType, "house", packet.id};
    balance = transaction.post(sender, -packet.remaining_amount).value();
    wallet::Budgets{packet.app, wallet::kHouseBudget}.give_back(
        txn, wallet::one_reward(wallet::kCoin, packet.remaining_amount), packet.transaction_id);
  }
  packet.refund_transaction_id = transaction.id();
  // No caller owns this id. Its receipt lets an operator find the refund by it, and its key allows no second one.
  store::Receipt receipt = store::receipt_for(packet.app, UserId{-1}, command_id);
  receipt.answer = transaction.id();
  txn.insert(store::receipts, receipt);
  packet.refunded_at = txn.now();
  if (!packet.announced) return;
  v1::Event event = event_about(packet);
  event.set_user_id(raw(packet.sender_user_id));
  event.set_amount(packet.remaining_amount);
  event.set_balance_after(*balance);
  event.set_transaction_id(wallet::transaction_text(transaction.id()));
  events::emit(txn, packet.app, "red_packet.refunded", event);
}

}  // namespace laisee::packets
