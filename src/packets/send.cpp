#include "packets/conditions.h"
#include "packets/funding.h"
#include "packets/packet.h"
#include "packets/packets.h"
#include "packets/rules.h"
#include "rooms/rooms.h"

namespace laisee::packets {
namespace {

using std::chrono::seconds;

struct Send : api::Write<v1::SendPacketRequest, v1::SendPacketResponse> {
  AppId app = call.app();
  UserId sender = call.user();
  Funding funding = request.prepaid() ? Funding::prepaid : Funding::player;

  [[nodiscard]] Status prepare() const {
    if (request.prepaid() && !call.caller.has_right("wallet"))
      return refuse(kForbidden, "a prepaid packet issues coins, so it needs the right \"wallet\" too");
    return check_conditions(request.conditions());
  }

  [[nodiscard]] std::size_t weight() const {
    return request.packet_count() / 256 + request.conditions().recipient_user_ids_size() / 4;
  }

  static void forget(Response& response) { response.mutable_packet()->clear_greeting(); }
  void recall(Response& response) const { response.mutable_packet()->set_greeting(request.greeting()); }

  void want(store::Wants& wants) const {
    wants.add(configs, {app});
    rooms::want_entry(wants, app, request.room_id(), sender);
    wants.add(day_counts, {app, Counted::sends, sender});
    want_funding(wants, app, funding, sender);
  }

  Result<Response> run(store::Txn& txn) const {
    const Result<v1::RedPacketConfig> config = sending_config(txn, app);
    LAISEE_TRY(config);
    if (request.packet_type() == "lottery" && config->lottery_seconds() == 0)
      return refuse(kInvalidArgument, "lotteries are off: set lottery_seconds in the config");
    if (request.prepaid() && !wallet::is_paid_out(txn, app, wallet::kCoin))
      return refuse(kInvalidArgument, "prepaid is for an app that keeps its own coins: declare COIN as paid_out");
    const auto registered = rooms::enter(txn, app, request.room_id(), sender);
    LAISEE_TRY(registered);
    const Result<rooms::Room> room =
        room_for(*registered, {app, request.room_id(), config->default_region_id()}, request.room_region_id());
    LAISEE_TRY(room);
    LAISEE_TRY(check_size(*config, request.total_amount(), request.packet_count()));
    if (!count_today(txn, app, Counted::sends, raw(sender), config->daily_send_limit())) {
      return refuse(kDailyLimitReached, "the config's daily_send_limit allows each player {} packets in a UTC day",
                    config->daily_send_limit());
    }
    LAISEE_TRY(wallet::require_active(txn, app, sender));

    Packet packet = make_packet(txn, *config, *room);
    LAISEE_TRY(fund(txn, packet, call.caller));
    announce(txn, packet);

    Response response;
    *response.mutable_packet() = describe(packet, txn.now(), txn.keys());
    response.set_server_time_ms(epoch_ms(txn.now()));
    response.set_balance_after(wallet::balance_of(txn, coins_of(app, sender)));
    txn.insert(packets, std::move(packet));
    return response;
  }

  Packet make_packet(store::Txn& txn, const v1::RedPacketConfig& config, const rooms::Room& room) const {
    Packet packet = new_packet(txn, room, request);
    packet.sender_user_id = sender;
    packet.funding = funding;
    packet.packet_type = request.packet_type();
    packet.forbid_self_claim = config.forbid_self_claim();
    packet.open_at = txn.now() + seconds{packet.packet_type == "delayed" ? config.delayed_open_seconds() : 0};
    if (packet.is_lottery()) packet.draw_at = txn.now() + seconds{config.lottery_seconds()};
    packet.expires_at = std::max<Instant>(txn.now() + seconds{config.expire_seconds()}, packet.draw_at);
    set_conditions(txn, packet, request.conditions());
    packet.banner = gets_banner(packet, room, config);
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
  if (flat.has_conditions()) *request.mutable_conditions() = flat.conditions();
  request.set_prepaid(flat.prepaid());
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
