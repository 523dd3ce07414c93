#pragma once

#include "laisee/v1/events.pb.h"
#include "laisee/v1/packets.pb.h"
#include "packets/tables.h"
#include "store/txn.h"
#include "wallet/ledger.h"

// What sending, claiming, drawing and showing a packet share.
namespace laisee::packets {

// A packet's id as a caller gave it. One that is malformed finds nothing.
struct PacketRef {
  explicit PacketRef(std::string_view text);

  // Null if there is none in this app.
  const Packet* find(store::RowSource& source, AppId app) const;

  Id id{};
  Id secret{};
};

std::string packet_text(const Packet& packet);
std::unexpected<Refusal> no_such_packet();

v1::RedPacketConfig config_of(store::RowSource& source, AppId app);

// Derived, so that the database alone does not tell who will win.
std::string lottery_seed(const Keyring& keys, const Packet& packet);

void store_shares(store::Txn& txn, Id packet_id, const std::vector<Coins>& shares);
// Asks for the packet's next few hundred shares.
void want_shares(store::Wants& wants, const Packet& packet);
std::vector<Coins> decode_shares(const ShareRun& run);
// Gives the user the next share, not yet paid. The caller stores both.
Claim take_share(store::Txn& txn, Packet& packet, UserId user);
// Credits the claim, gives it its transaction and writes its event. Returns the balance after.
Result<Coins> pay_claim(store::Txn& txn, const Packet& packet, Claim& claim, wallet::Payouts& payouts);
// For when the last share has gone.
void finish(store::Txn& txn, Packet& packet);

inline wallet::Holding coins_of(AppId app, UserId user) { return {app, user, wallet::kCoin}; }
wallet::Cause cause_of(const Packet& packet, std::string_view biz_type);
// An event with the fields that all of a packet's have.
v1::Event event_about(const Packet& packet);

v1::Packet describe(const Packet& packet, Instant now, const Keyring& keys);
v1::Claim describe(const Claim& claim, const Packet& packet);

inline constexpr std::string_view kCreateType = "red_packet_create";
inline constexpr std::string_view kClaimType = "red_packet_claim";
inline constexpr std::string_view kRefundType = "red_packet_refund";

}  // namespace laisee::packets
