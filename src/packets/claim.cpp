#include "packets/conditions.h"
#include "packets/funding.h"
#include "packets/latecomers.h"
#include "packets/packets.h"
#include "packets/rules.h"
#include "rooms/rooms.h"

namespace laisee::packets {
namespace {

struct ClaimShare : api::Write<v1::ClaimPacketRequest, v1::ClaimPacketResponse> {
  Latecomers& latecomers;
  const Keyring& keys;
  AppId app = call.app();
  UserId user = call.user();
  PacketRef ref{request.packet_id()};
  Applicant applicant{call.caller, request.passphrase(), keys};
  bool room_is_open = false;
  bool came_late = false;

  [[nodiscard]] Status prepare() const { return latecomers.too_late(app, ref, user) ? sold_out() : Status{}; }

  void want(store::Wants& wants) {
    // The packet may have sold out while this was queued.
    came_late = came_late || latecomers.too_late(app, ref, user);
    if (came_late) return;
    const Config* config = wants.find(configs, {app});
    const Packet* packet = ref.find(wants, app);
    if (packet == nullptr) return;
    rooms::want_entry(wants, app, packet->room_id, user);
    wants.add(claims, {packet->id, user});
    if (packet->state != State::open) return;
    want_shares(wants, *packet);
    applicant.want(wants, *packet, config);
    wallet::want(wants, coins_of(app, user));
  }

  Result<Response> run(store::Txn& txn) {
    if (came_late) return sold_out();
    const Packet* stored = ref.find(txn, app);
    if (stored == nullptr) return no_such_packet();
    const auto room = rooms::enter(txn, app, stored->room_id, user);
    LAISEE_TRY(room);
    room_is_open = *room == nullptr || !(*room)->members_only;
    LAISEE_TRY(check_claim(*stored, user, txn.find(claims, {stored->id, user}) != nullptr, txn.now()));

    LAISEE_TRY(wallet::require_active(txn, app, user));
    LAISEE_TRY(applicant.admit(txn, *stored));

    Packet packet = *stored;
    if (!packet.announced) announce(txn, packet);
    Claim claim = take_share(txn, packet, user);
    Response response;
    const Result<Coins> balance = pay_claim(txn, packet, claim, *response.mutable_payouts());
    LAISEE_TRY(balance);
    if (packet.remaining_count == 0) finish(txn, packet);

    *response.mutable_claim() = describe(claim, packet);
    response.set_server_time_ms(epoch_ms(txn.now()));
    response.set_balance_after(*balance);
    txn.put(claims, claim);
    txn.put(packets, std::move(packet));
    return response;
  }

  void finished(const Status& outcome) const {
    if (!outcome && outcome.error().code == kSoldOut && room_is_open) latecomers.remember(ref.id);
  }
};

struct Join : api::Write<v1::JoinLotteryRequest, v1::JoinLotteryResponse> {
  const Keyring& keys;
  AppId app = call.app();
  UserId user = call.user();
  PacketRef ref{request.packet_id()};
  Applicant applicant{call.caller, request.passphrase(), keys};

  // Joining is safe to repeat as it is, and a stored answer would keep the sender's greeting.
  static bool had_no_effect() { return true; }

  void want(store::Wants& wants) const {
    const Config* config = wants.find(configs, {app});
    const Packet* packet = ref.find(wants, app);
    if (packet == nullptr) return;
    rooms::want_entry(wants, app, packet->room_id, user);
    wants.add(entrants, {packet->id, user});
    wallet::want_user(wants, app, user);
    applicant.want(wants, *packet, config);
  }

  Result<Response> run(store::Txn& txn) const {
    const Packet* stored = ref.find(txn, app);
    if (stored == nullptr) return no_such_packet();
    LAISEE_TRY(rooms::enter(txn, app, stored->room_id, user));
    if (!stored->is_lottery()) return refuse(kInvalidArgument, "this packet is not a lottery: claim it instead");
    Packet packet = *stored;
    if (txn.find(entrants, {packet.id, user}) == nullptr) {
      LAISEE_TRY(check_join(packet, user, txn.now()));
      LAISEE_TRY(wallet::require_active(txn, app, user));
      LAISEE_TRY(applicant.admit(txn, packet));
      txn.put(entrants, {packet.id, user, lottery_ticket(lottery_seed(txn.keys(), packet), user)});
      ++packet.entrant_count;
      txn.put(packets, packet);
    }
    Response response;
    *response.mutable_packet() = describe(packet, txn.now(), txn.keys());
    response.mutable_packet()->set_joined_by_viewer(true);
    response.set_server_time_ms(epoch_ms(txn.now()));
    return response;
  }
};

v1::ClaimPacketRequest from_flat(const v1::ClaimRedPacketRequest& flat) {
  v1::ClaimPacketRequest request;
  request.mutable_player()->set_user_id(flat.user_id());
  request.set_command_id(flat.command_id());
  request.set_packet_id(flat.packet_id());
  request.set_passphrase(flat.passphrase());
  request.mutable_player()->set_level(flat.level());
  request.mutable_player()->set_device_id(flat.device_id());
  return request;
}

v1::ClaimRedPacketResponse to_flat(const v1::ClaimPacketResponse& response) {
  v1::ClaimRedPacketResponse flat;
  flat.set_claim_id(response.claim().claim_id());
  flat.set_packet_id(response.claim().packet_id());
  flat.set_amount(response.claim().amount());
  flat.set_claimed_at_ms(response.claim().created_at_ms());
  flat.set_balance_after(response.balance_after());
  *flat.mutable_payouts() = response.payouts();
  return flat;
}

}  // namespace

void serve_claiming(api::Registry& registry) {
  registry.handle<v1::ClaimPacketRequest>(
      [&registry, latecomers = std::make_shared<Latecomers>(registry.store())](const api::CallPtr& call, const auto&) {
        registry.submit<ClaimShare>(call, *latecomers, registry.store().keys());
      });
  registry.translate(from_flat, to_flat);
  registry.write<Join>(std::cref(registry.store().keys()));
}

}  // namespace laisee::packets
