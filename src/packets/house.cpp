#include <set>

#include "api/messages.h"
#include "api/registry.h"
#include "laisee/v1/house.pb.h"
#include "packets/conditions.h"
#include "packets/funding.h"
#include "packets/packets.h"
#include "packets/rules.h"

namespace laisee::packets {
namespace {

using std::chrono::seconds;

constexpr Code kRainOpened{"RAIN_OPENED", 409};
constexpr std::int64_t kSharesMax = 1'000'000;
constexpr std::int64_t kRecipientRowsMax = 20'000;
constexpr std::chrono::days kFarthestOpening{366};
constexpr std::string_view kRainPrefix = "rain_";

Result<Rain> find_rain(store::RowSource& source, AppId app, const std::string& id) {
  const Rain* rain = source.find(rains, {app, parse_id(kRainPrefix, id).value_or(Id{})});
  if (rain == nullptr) return refuse(kNotFound, "there is no rain with this rain_id");
  return *rain;
}

v1::Rain describe(const Rain& rain, Instant now) {
  auto described = api::unpack<v1::Rain>(rain.description);
  const bool waiting = epoch_ms(now) < described.open_at_ms() && described.open_at_ms() > described.created_at_ms();
  described.set_status(rain.cancelled                              ? "cancelled"
                       : waiting                                   ? "scheduled"
                       : epoch_ms(now) < described.expires_at_ms() ? "open"
                                                                   : "ended");
  return described;
}

std::vector<Id> packets_of(const Rain& rain) {
  std::vector<Id> ids;
  const auto described = api::unpack<v1::Rain>(rain.description);
  std::ranges::transform(described.packet_ids(), std::back_inserter(ids),
                         [](const std::string& text) { return PacketRef(text).id; });
  return ids;
}

struct SendRain : api::Write<v1::SendHousePacketsRequest, v1::RainResponse> {
  AppId app = call.app();
  std::int64_t room_count = request.room_ids_size();
  api::Cost cost = wallet::one_reward(wallet::kCoin, wallet::Total{request.total_amount()} * room_count);

  [[nodiscard]] Status prepare() const {
    if (std::ssize(std::set(request.room_ids().begin(), request.room_ids().end())) < room_count)
      return refuse(kInvalidArgument, "room_ids names a room twice");
    if (room_count * request.packet_count() > kSharesMax)
      return refuse(kInvalidArgument, "all the rooms together may have at most {} shares", kSharesMax);
    if (room_count * request.conditions().recipient_user_ids_size() > kRecipientRowsMax)
      return refuse(kInvalidArgument, "the rooms times the recipients may be at most {}", kRecipientRowsMax);
    LAISEE_TRY(check_shares(request.total_amount(), request.packet_count()));
    return check_conditions(request.conditions());
  }

  [[nodiscard]] std::size_t weight() const { return room_count * (2 + request.packet_count() / 256); }

  void want(store::Wants& wants) const {
    wants.add(configs, {app});
    for (const std::string& room_id : request.room_ids()) wants.add(rooms::rooms, {app, room_id});
    want_funding(wants, app, Funding::house, wallet::kHouse);
  }

  Result<Response> run(store::Txn& txn) const {
    const Result<v1::RedPacketConfig> config = sending_config(txn, app);
    LAISEE_TRY(config);
    const Instant open_at = std::max(from_epoch_ms(request.open_at_ms()), txn.now());
    if (open_at > txn.now() + kFarthestOpening)
      return refuse(kInvalidArgument, "open_at_ms must be within {} days", kFarthestOpening.count());
    const Instant expires_at =
        open_at + seconds{request.expire_seconds() > 0 ? request.expire_seconds() : config->expire_seconds()};

    const Id id = txn.new_id();
    v1::Rain described = describe_terms(id, txn.now(), open_at, expires_at);
    std::set<std::int64_t> regions_told;
    for (const std::string& room_id : request.room_ids()) {
      const Result<rooms::Room> room =
          room_for(txn.find(rooms::rooms, {app, room_id}), {app, room_id, config->default_region_id()}, 0);
      LAISEE_TRY(room);
      Packet packet = new_packet(txn, *room, request);
      packet.funding = Funding::house;
      if (open_at > txn.now()) packet.packet_type = "delayed";
      packet.open_at = open_at;
      packet.expires_at = expires_at;
      packet.due_at = open_at - seconds{config->delayed_open_seconds()};
      set_conditions(txn, packet, request.conditions());
      packet.banner = gets_banner(packet, *room, *config) && regions_told.insert(packet.region_id).second;
      LAISEE_TRY(fund(txn, packet, call.caller));
      if (packet.due_at <= txn.now()) announce(txn, packet);
      described.add_packet_ids(packet_text(packet));
      txn.insert(packets, std::move(packet));
    }
    const Rain rain{app, id, api::pack(described), false};
    txn.insert(rains, rain);
    Response response;
    *response.mutable_rain() = describe(rain, txn.now());
    return response;
  }

  [[nodiscard]] v1::Rain describe_terms(Id id, Instant now, Instant open_at, Instant expires_at) const {
    v1::Rain described;
    described.set_rain_id(format_id(kRainPrefix, id));
    described.set_room_count(request.room_ids_size());
    described.set_total_amount(request.total_amount());
    described.set_packet_count(request.packet_count());
    described.set_greeting(request.greeting());
    described.set_open_at_ms(epoch_ms(open_at));
    described.set_expires_at_ms(epoch_ms(expires_at));
    described.set_actor(call.caller.principal->actor);
    described.set_created_at_ms(epoch_ms(now));
    return described;
  }
};

struct CancelRain : api::Write<v1::CancelRainRequest, v1::RainResponse> {
  void want(store::Wants& wants) const {
    const Result<Rain> rain = find_rain(wants, call.app(), request.rain_id());
    for (const Id id : rain ? packets_of(*rain) : std::vector<Id>{}) {
      if (const Packet* packet = wants.find(packets, {id})) want_refund(wants, *packet);
    }
  }

  Result<Response> run(store::Txn& txn) {
    Result<Rain> rain = find_rain(txn, call.app(), request.rain_id());
    LAISEE_TRY(rain);
    Response response;
    (*response.mutable_rain() = describe(*rain, txn.now())).clear_packet_ids();
    note_before(response.rain());
    // The rain's row is not locked, so it is the packets that say whether another node has done this.
    for (const Id id : rain->cancelled ? std::vector<Id>{} : packets_of(*rain)) {
      Packet packet = *txn.find(packets, {id});
      if (!is_waiting(packet, txn.now()) || packet.claimed_count() > 0)
        return refuse(kRainOpened, "this rain has opened: what is not claimed comes back when it expires");
      if (packet.state != State::open) continue;
      refund(txn, packet);
      packet.due_at = {};
      txn.put(packets, std::move(packet));
    }
    rain->cancelled = true;
    txn.put(rains, *rain);
    response.mutable_rain()->set_status("cancelled");
    return response;
  }
};

Result<v1::RainResponse> get_rain(const api::Call& call, const v1::GetRainRequest& request, store::Reader& reader) {
  const Result<Rain> rain = find_rain(reader, call.app(), request.rain_id());
  LAISEE_TRY(rain);
  v1::RainResponse response;
  v1::Rain& described = *response.mutable_rain() = describe(*rain, reader.now());
  reader.each_among({packets.select + "WHERE id IN"}, packets_of(*rain), [&](store::Values row) {
    const Packet packet = packets.read(row);
    described.set_claimed_amount(described.claimed_amount() + packet.total_amount - packet.remaining_amount);
    described.set_returned_amount(described.returned_amount() +
                                  (packet.state == State::refunded ? packet.remaining_amount : 0));
  });
  return response;
}

Result<v1::ListRainsResponse> list_rains(const api::Call& call, const v1::ListRainsRequest& request,
                                         store::Reader& reader) {
  v1::ListRainsResponse response;
  for (const Rain& rain :
       api::Page(request.paging())
           .select(reader, rains, {"WHERE app = ?", {call.app()}}, "id DESC", *response.mutable_paging())) {
    (*response.add_items() = describe(rain, reader.now())).clear_packet_ids();
  }
  return response;
}

}  // namespace

void serve_house(api::Registry& registry) {
  registry.write<SendRain>();
  registry.write<CancelRain>();
  registry.read(get_rain);
  registry.read(list_rains);
}

}  // namespace laisee::packets
