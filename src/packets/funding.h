#pragma once

#include "api/caller.h"
#include "packets/packet.h"
#include "rooms/rooms.h"

// How coins get into a packet, and out of it unclaimed.
namespace laisee::packets {

inline constexpr std::string_view kHouseFundingType = "house_funding";
inline constexpr std::string_view kPrepaidFundingType = "prepaid_funding";
inline constexpr std::string_view kHouseReturnType = "house_return";

// Refuses while the config has sending off.
Result<v1::RedPacketConfig> sending_config(store::RowSource& source, AppId app);

// `registered` is null for a room that is not, and `stated_region` 0 unless a backend gave one.
Result<rooms::Room> room_for(const rooms::Room* registered, const rooms::Room& unregistered,
                             std::int64_t stated_region);

// A normal packet with all its shares left, from what SendPacketRequest and SendHousePacketsRequest share. The caller
// sets its times.
Packet new_packet(store::Txn& txn, const rooms::Room& room, const auto& request) {
  return {.id = txn.new_id(),
          .app = room.app,
          .secret = static_cast<Id>(txn.random()()),
          .room_id = room.room_id,
          .region_id = room.region_id,
          .packet_type = "normal",
          .split = request.split().empty() ? "lucky" : request.split(),
          .greeting = request.greeting(),
          .total_amount = request.total_amount(),
          .packet_count = request.packet_count(),
          .created_at = txn.now(),
          .state = State::open,
          .remaining_amount = request.total_amount(),
          .remaining_count = request.packet_count()};
}

bool gets_banner(const Packet& packet, const rooms::Room& room, const v1::RedPacketConfig& config);

void want_funding(store::Wants& wants, AppId app, Funding funding, UserId sender);
// Moves its coins in, and splits them. The caller stores the packet.
Status fund(store::Txn& txn, Packet& packet, const api::Caller& caller);

// Tells of the packet, and makes it due for its draw or expiry.
void announce(store::Txn& txn, Packet& packet);

void want_refund(store::Wants& wants, const Packet& packet);
// Closes the packet, and gives back what is left if it fits.
void refund(store::Txn& txn, Packet& packet);

}  // namespace laisee::packets
