#include "packets/packet.h"

#include <fmt/compile.h>

#include <boost/endian/conversion.hpp>
#include <ranges>

#include "api/messages.h"
#include "events/events.h"
#include "packets/rules.h"

namespace laisee::packets {
namespace {

constexpr std::int64_t kSharesInRun = 512;
constexpr std::string_view kPrefix = "rp_";
constexpr std::size_t kIdChars = 16;

Coins share_at(const ShareRun& run, std::size_t index) {
  ensure((index + 1) * sizeof(Coins) <= run.amounts.size(), "a share is within its run");
  return boost::endian::load_little_s64(reinterpret_cast<const unsigned char*>(run.amounts.data()) +
                                        index * sizeof(Coins));
}

}  // namespace

PacketRef::PacketRef(std::string_view text) {
  const std::size_t split = std::min(text.size(), kPrefix.size() + kIdChars);
  const auto second_half = parse_id("", text.substr(split));
  if (!second_half) return;
  id = parse_id(kPrefix, text.substr(0, split)).value_or(Id{});
  secret = *second_half;
}

const Packet* PacketRef::find(store::RowSource& source, AppId app) const {
  const Packet* packet = source.find(packets, {id});
  return packet != nullptr && packet->app == app && packet->secret == secret ? packet : nullptr;
}

std::string packet_text(const Packet& packet) {
  return fmt::format(FMT_COMPILE("{}{:016x}{:016x}"), kPrefix, raw(packet.id),
                     static_cast<std::uint64_t>(packet.secret));
}

std::unexpected<Refusal> no_such_packet() { return refuse(kNotFound, "there is no packet with this packet_id"); }

v1::RedPacketConfig config_of(store::RowSource& source, AppId app) {
  if (const Config* stored = source.find(configs, {app})) return api::unpack<v1::RedPacketConfig>(stored->settings);
  v1::RedPacketConfig config;
  config.set_expire_seconds(300);
  return config;
}

std::string lottery_seed(const Keyring& keys, const Packet& packet) {
  return to_hex(keys.tag(Keyring::Purpose::lottery, packet_text(packet)));
}

void store_shares(store::Txn& txn, Id packet_id, const std::vector<Coins>& shares) {
  for (std::int64_t first = 0; first < std::ssize(shares); first += kSharesInRun) {
    Transcript amounts;
    for (const Coins share : shares | std::views::drop(first) | std::views::take(kSharesInRun)) amounts.add(share);
    txn.insert(share_runs, {packet_id, first / kSharesInRun, Bytes{amounts.bytes()}});
  }
}

void want_shares(store::Wants& wants, const Packet& packet) {
  const std::int64_t run = packet.claimed_count() / kSharesInRun;
  wants.add(share_runs, {packet.id, run});
  if ((run + 1) * kSharesInRun < packet.packet_count) wants.add(share_runs, {packet.id, run + 1});
}

std::vector<Coins> decode_shares(const ShareRun& run) {
  std::vector<Coins> shares(run.amounts.size() / sizeof(Coins));
  for (std::size_t i = 0; i < shares.size(); ++i) shares[i] = share_at(run, i);
  return shares;
}

Claim take_share(store::Txn& txn, Packet& packet, UserId user) {
  const std::int64_t share = packet.claimed_count();
  const ShareRun* run = txn.find(share_runs, {packet.id, share / kSharesInRun});
  ensure(run != nullptr, "a packet has its shares");
  const Coins amount = share_at(*run, share % kSharesInRun);
  packet.remaining_amount -= amount;
  --packet.remaining_count;
  ensure(amount >= 1 && packet.remaining_count >= 0 && packet.remaining_amount >= packet.remaining_count,
         "a packet never overpays");
  return {packet.id, user, share, amount, {}, txn.now()};
}

Result<Coins> pay_claim(store::Txn& txn, const Packet& packet, Claim& claim, wallet::Payouts& payouts) {
  wallet::Transaction transaction(txn, cause_of(packet, kClaimType));
  transaction.cause.is_win = true;
  Result<Coins> balance = transaction.post(coins_of(packet.app, claim.user_id), claim.amount);
  LAISEE_TRY(balance);
  claim.transaction_id = transaction.id();
  payouts = std::move(transaction.payouts);

  v1::Event event = event_about(packet);
  event.set_user_id(raw(claim.user_id));
  event.set_amount(claim.amount);
  event.set_balance_after(*balance);
  event.set_transaction_id(wallet::transaction_text(claim.transaction_id));
  events::emit(txn, packet.app, "red_packet.claimed", event);
  return balance;
}

void finish(store::Txn& txn, Packet& packet) {
  packet.state = State::finished;
  packet.due_at = {};
  v1::Event event = event_about(packet);
  events::emit(txn, packet.app, "red_packet.finished", event);
}

wallet::Cause cause_of(const Packet& packet, std::string_view biz_type) {
  return {biz_type, wallet::kPacketKind, packet.id, packet_text(packet)};
}

v1::Event event_about(const Packet& packet) {
  v1::Event event;
  event.set_packet_id(packet_text(packet));
  event.set_room_id(packet.room_id);
  event.set_sender_user_id(raw(packet.sender_user_id));
  event.set_packet_count(static_cast<std::int32_t>(packet.packet_count));
  event.set_remaining_count(static_cast<std::int32_t>(packet.remaining_count));
  return event;
}

v1::Packet describe(const Packet& packet, Instant now, const Keyring& keys) {
  v1::Packet described;
  described.set_packet_id(packet_text(packet));
  described.set_packet_type(packet.packet_type);
  described.set_split(packet.split);
  described.set_status(std::string(status_of(packet, now)));
  described.set_sender_user_id(raw(packet.sender_user_id));
  described.set_room_id(packet.room_id);
  described.set_region_id(packet.region_id);
  described.set_greeting(packet.greeting);
  described.set_total_amount(packet.total_amount);
  described.set_packet_count(static_cast<std::int32_t>(packet.packet_count));
  described.set_remaining_amount(packet.remaining_amount);
  described.set_remaining_count(static_cast<std::int32_t>(packet.remaining_count));
  described.set_claimed_count(static_cast<std::int32_t>(packet.claimed_count()));
  described.set_open_at_ms(epoch_ms(packet.open_at));
  described.set_expires_at_ms(epoch_ms(packet.expires_at));
  described.set_created_at_ms(epoch_ms(packet.created_at));
  described.set_refund_amount(packet.state == State::refunded ? packet.remaining_amount : 0);
  described.set_refund_waiting(packet.state == State::refunding);
  described.set_has_passphrase(!packet.passphrase_tag.empty());
  described.set_min_level(packet.min_level);
  described.set_for_recipients(packet.for_recipients);
  described.set_funding(std::string(kFundingNames.at(raw(packet.funding))));
  if (packet.is_lottery()) {
    const std::string seed = lottery_seed(keys, packet);
    described.set_draw_at_ms(epoch_ms(packet.draw_at));
    described.set_entrant_count(packet.entrant_count);
    described.set_seed_hash(to_hex(sha256(seed)));
    if (packet.state != State::open && packet.state != State::drawing) described.set_seed(seed);
  }
  return described;
}

v1::Claim describe(const Claim& claim, const Packet& packet) {
  v1::Claim described;
  described.set_claim_id(fmt::format(FMT_COMPILE("rpc_{:016x}_{}"), raw(packet.id), claim.share));
  described.set_packet_id(packet_text(packet));
  described.set_user_id(raw(claim.user_id));
  described.set_amount(claim.amount);
  described.set_created_at_ms(epoch_ms(claim.created_at));
  if (claim.transaction_id == Id{}) described.set_waiting(true);
  return described;
}

}  // namespace laisee::packets
