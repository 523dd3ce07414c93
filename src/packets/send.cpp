#include "events/events.h"
#include "packets/packet.h"
#include "packets/packets.h"
#include "packets/rules.h"
#include "rooms/rooms.h"

namespace laisee::packets {
namespace {

using std::chrono::seconds;

void announce(store::Txn& txn, const Packet& packet, bool banner) {
  v1::Event event = event_about(packet);
  event.set_packet_type(packet.packet_type);
  event.set_region_id(packet.region_id);
  event.set_total_amount(packet.total_amount);
  event.set_open_at_ms(epoch_ms(packet.open_at));
  event.set_expires_at_ms(epoch_ms(packet.expires_at));
  if (packet.is_lottery()) event.set_draw_at_ms(epoch_ms(packet.draw_at));
  event.set_greeting(packet.greeting);
  event.set_transaction_id(wallet::transaction_text(packet.transaction_id));
  event.set_banner(banner);
  events::emit(txn, packet.app, "red_packet.created", event);
}

struct Send : api::Write<v1::SendPacketRequest, v1::SendPacketResponse> {
  AppId app = call.app();
  UserId sender = call.user();

  [[nodiscard]] std::size_t weight() const { return request.packet_count() / 256; }

  void want(store::Wants& wants) const {
    wants.add(configs, {app});
    rooms::want_entry(wants, app, request.room_id(), sender);
    wants.add(send_days, {app, sender});
    wallet::want(wants, coins_of(app, sender));
  }

  Result<Response> run(store::Txn& txn) const {
    const v1::RedPacketConfig config = config_of(txn, app);
    if (!config.enabled()) return refuse(kDisabled, "red packets are off: set \"enabled\" in the config");
    if (request.packet_type() == "lottery" && config.lottery_seconds() == 0) {
      return refuse(kInvalidArgument, "lotteries are off: set lottery_seconds in the config");
    }
    const Result<rooms::Room> room = find_room(txn, config);
    LAISEE_TRY(room);
    LAISEE_TRY(check_size(config, request.total_amount(), request.packet_count()));
    const SendDay* stored = txn.find(send_days, {app, sender});
    const Result<SendDay> sent =
        count_send(config, stored != nullptr ? *stored : SendDay{app, sender, 0, 0}, txn.now());
    LAISEE_TRY(sent);
    LAISEE_TRY(wallet::require_active(txn, app, sender));

    Packet packet = new_packet(txn, config, *room);
    wallet::Transaction transaction(txn, cause_of(packet, kCreateType));
    const Result<Coins> balance = transaction.post(coins_of(app, sender), -packet.total_amount);
    LAISEE_TRY(balance);
    packet.transaction_id = transaction.id();
    txn.insert(packets, packet);
    txn.put(send_days, *sent);
    store_shares(txn, packet.id, split_shares(packet.split, packet.total_amount, packet.packet_count, txn.random()));
    announce(txn, packet, !room->members_only && packet.total_amount >= config.banner_min_amount());

    Response response;
    *response.mutable_packet() = describe(packet, txn.now(), txn.keys());
    response.set_server_time_ms(epoch_ms(txn.now()));
    response.set_balance_after(*balance);
    return response;
  }

  Result<rooms::Room> find_room(store::Txn& txn, const v1::RedPacketConfig& config) const {
    const auto registered = rooms::enter(txn, app, request.room_id(), sender);
    LAISEE_TRY(registered);
    rooms::Room room =
        *registered != nullptr ? **registered : rooms::Room{app, request.room_id(), config.default_region_id(), false};
    if (request.room_region_id() != 0) room.region_id = request.room_region_id();
    if (*registered == nullptr && room.region_id == 0) {
      return refuse(kNotFound, "there is no such room: register it, or set default_region_id in the config");
    }
    return room;
  }

  Packet new_packet(store::Txn& txn, const v1::RedPacketConfig& config, const rooms::Room& room) const {
    const Instant now = txn.now();
    Packet packet{.id = txn.new_id(),
                  .app = app,
                  .secret = static_cast<Id>(txn.random()()),
                  .sender_user_id = sender,
                  .room_id = room.room_id,
                  .region_id = room.region_id,
                  .packet_type = request.packet_type(),
                  .split = request.split().empty() ? "lucky" : request.split(),
                  .greeting = request.greeting(),
                  .total_amount = request.total_amount(),
                  .packet_count = request.packet_count(),
                  .forbid_self_claim = config.forbid_self_claim(),
                  .created_at = now,
                  .open_at = now + seconds{request.packet_type() == "delayed" ? config.delayed_open_seconds() : 0},
                  .expires_at = now + seconds{config.expire_seconds()},
                  .state = State::open,
                  .remaining_amount = request.total_amount(),
                  .remaining_count = request.packet_count()};
    if (packet.is_lottery()) packet.draw_at = now + seconds{config.lottery_seconds()};
    packet.expires_at = std::max(packet.expires_at, packet.draw_at);
    packet.due_at = packet.is_lottery() ? packet.draw_at : packet.expires_at;
    return packet;
  }
};

v1::SendPacketRequest from_flat(const v1::CreateRedPacketRequest& flat) {
  v1::SendPacketRequest request;
  request.mutable_player()->set_user_id(flat.sender_user_id());
  request.set_command_id(flat.command_id());
  request.set_room_id(flat.room_id());
  request.set_packet_type(flat.packet_type());
  request.set_total_amount(flat.total_amount());
  request.set_packet_count(flat.packet_count());
  request.set_split(flat.split());
  request.set_greeting(flat.greeting());
  request.set_room_region_id(flat.region_id());
  return request;
}

v1::CreateRedPacketResponse to_flat(const v1::SendPacketResponse& response) {
  const v1::Packet& packet = response.packet();
  v1::CreateRedPacketResponse flat;
  flat.set_packet_id(packet.packet_id());
  flat.set_status(packet.status());
  flat.set_total_amount(packet.total_amount());
  flat.set_packet_count(packet.packet_count());
  flat.set_open_at_ms(packet.open_at_ms());
  flat.set_expires_at_ms(packet.expires_at_ms());
  flat.set_balance_after(response.balance_after());
  return flat;
}

}  // namespace

void serve_sending(api::Registry& registry) {
  registry.write<Send>();
  registry.translate(from_flat, to_flat);
}

}  // namespace laisee::packets
