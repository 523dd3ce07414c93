#include "delivery/audience.h"

#include <ranges>

#include "delivery/sender.h"
#include "events/events.h"
#include "rooms/rooms.h"

namespace laisee::delivery {
namespace {

constexpr int kEventsAtOnce = 2000;
constexpr Millis kClaimsEvery{250};

bool is_reward(const v1::Event& event) {
  static const std::set<std::string_view> types{
      "red_packet.claimed", "red_packet.refunded",        "wallet.credited",
      "wallet.granted",     "wallet.transferred",         "gift_code.redeemed",
      "task.claimed",       "onboarding.stage_completed", "revenue.claimed"};
  return types.contains(event.event_type());
}

// The first column of `sql` followed by "(values)", for any number of values.
template <class T>
std::set<T> select_among(store::Reader& reader, const store::Sql& sql, const std::vector<T>& values) {
  std::set<T> found;
  reader.each_among(sql, values, [&](store::Values row) { found.insert(row[0].as<T>()); });
  return found;
}

}  // namespace

void Viewer::tell(const v1::StreamReply& reply) const {
  send(std::make_shared<const std::string>(api::to_json(reply)));
}

void Viewer::send(std::shared_ptr<const std::string> text) const {
  if (const auto open = socket.lock()) open->send(std::move(text));
}

void Viewer::close(const Code& why) const {
  if (const auto open = socket.lock()) open->close(std::string(why.name));
}

v1::StreamReply reply_about(std::string type, const Topic& topic) {
  v1::StreamReply reply;
  reply.set_type(std::move(type));
  reply.set_topic(std::array{"region", "room", "rewards"}[raw(topic.kind)]);
  if (topic.kind == Topic::Kind::region) reply.set_region_id(topic.number);
  if (topic.kind == Topic::Kind::room) reply.set_room_id(topic.room_id);
  return reply;
}

Audience::Audience(AppId app, store::Reader& reader) : app_(app), cursor_(events::head_of(reader, app).last_number) {}

void Audience::add(Viewer& viewer, const Topic& topic) {
  viewer.topics.insert(topic);
  viewers_[topic].insert(&viewer);
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the caller's may be one of those that it erases.
void Audience::remove(Viewer& viewer, Topic topic) {
  if (viewer.topics.erase(topic) == 0) return;
  const auto found = viewers_.find(topic);
  found->second.erase(&viewer);
  if (found->second.empty()) viewers_.erase(found);
}

bool Audience::catch_up(store::Reader& reader) {
  const events::Head head = events::head_of(reader, app_);
  cursor_ = std::max(cursor_, head.pruned_through);
  if (cursor_ < head.last_number) {
    for (const v1::Event& event : events::read(reader, app_, cursor_, kEventsAtOnce)) {
      announce(reader, event);
      ++cursor_;
    }
  }
  if (!claims_.empty() && Steady::now() >= claims_due_at_) {
    for (const auto& [packet, claim] : std::exchange(claims_, {})) tell_room(reader, claim, "red_packet_claims");
    claims_due_at_ = Steady::now() + kClaimsEvery;
  }
  return cursor_ < head.last_number;
}

void Audience::announce(store::Reader& reader, const v1::Event& event) {
  if (is_reward(event)) tell_winner(event);
  if (!event.has_room_id()) return;
  const Topic room{Topic::Kind::room, 0, event.room_id()};
  if (event.event_type() == "red_packet.claimed") {
    if (viewers_.contains(room)) claims_[event.packet_id()] = event;
    return;
  }
  // A packet's last claims are told before its end.
  if (const auto claim = claims_.extract(event.packet_id())) tell_room(reader, claim.mapped(), "red_packet_claims");
  tell_room(reader, event, event.event_type());
  if (event.banner()) tell({Topic::Kind::region, event.region_id()}, broadcast_of(event.event_type(), event), &room);
}

void Audience::tell_room(store::Reader& reader, const v1::Event& event, const std::string& type) {
  const Topic room{Topic::Kind::room, 0, event.room_id()};
  if (!viewers_.contains(room)) return;
  const rooms::Room* stored = reader.find(rooms::rooms, {app_, room.room_id});
  if (stored != nullptr && stored->members_only) check_room(reader, room);
  tell(room, broadcast_of(type, event));
}

void Audience::tell_winner(const v1::Event& event) {
  const Topic winner{Topic::Kind::rewards, event.has_to_user_id() ? event.to_user_id() : event.user_id()};
  if (!viewers_.contains(winner)) return;
  v1::Broadcast broadcast = broadcast_of("reward", event);
  // In a transfer, these are the sender's.
  if (event.has_to_user_id()) {
    broadcast.mutable_event()->clear_balance_after();
    broadcast.mutable_event()->clear_delta();
  }
  tell(winner, broadcast);
}

void Audience::tell(const Topic& topic, const v1::Broadcast& broadcast, const Topic* told_already) {
  const auto found = viewers_.find(topic);
  if (found == viewers_.end()) return;
  const auto text = std::make_shared<const std::string>(api::to_json(broadcast));
  for (const Viewer* viewer : found->second) {
    if (told_already == nullptr || !viewer->topics.contains(*told_already)) viewer->send(text);
  }
}

void Audience::check_members(store::Reader& reader) {
  std::vector<std::string> watched;
  for (const auto& [topic, viewers] : viewers_) {
    if (topic.kind == Topic::Kind::room) watched.push_back(topic.room_id);
  }
  for (const std::string& room_id : select_among(
           reader, {"SELECT room_id FROM rooms WHERE app = ? AND members_only = 1 AND room_id IN", {app_}}, watched)) {
    check_room(reader, {Topic::Kind::room, 0, room_id});
  }
}

void Audience::check_room(store::Reader& reader, const Topic& room) {
  const std::vector<Viewer*> present(viewers_.at(room).begin(), viewers_.at(room).end());
  std::vector<UserId> users;
  users.reserve(present.size());
  for (const Viewer* viewer : present) users.push_back(viewer->caller->player.user);
  const std::set<UserId> members = select_among(
      reader, {"SELECT user_id FROM room_members WHERE app = ? AND room_id = ? AND user_id IN", {app_, room.room_id}},
      users);
  for (Viewer* viewer : present) {
    if (members.contains(viewer->caller->player.user)) continue;
    remove(*viewer, room);
    v1::StreamReply notice = reply_about("unsubscribed", room);
    notice.set_code(std::string(kForbidden.name));
    notice.set_message("only the room's members can watch it");
    viewer->tell(notice);
  }
}

}  // namespace laisee::delivery
