#pragma once

#include <set>
#include <unordered_set>

#include "api/caller.h"
#include "api/http.h"
#include "laisee/v1/delivery.pb.h"
#include "store/reader.h"

namespace laisee::delivery {

struct Topic {
  enum class Kind { region, room, rewards };

  Kind kind;
  // The region or the user.
  std::int64_t number = 0;
  std::string room_id{};

  auto operator<=>(const Topic&) const = default;
};

// One WebSocket's player.
struct Viewer {
  void tell(const v1::StreamReply& reply) const;
  void send(std::shared_ptr<const std::string> text) const;
  void close(const Code& why) const;

  // The socket owns the viewer.
  std::weak_ptr<api::Socket> socket;
  Steady::time_point connected_at = Steady::now();
  std::string token;
  std::string app_code;
  std::optional<api::Caller> caller;
  std::set<Topic> topics;
};

v1::StreamReply reply_about(std::string type, const Topic& topic);

// The viewers that one app has on this node, and where they are in its events. For one thread.
class Audience {
 public:
  // It starts with the events to come.
  Audience(AppId app, store::Reader& reader);

  void add(Viewer& viewer, const Topic& topic);
  void remove(Viewer& viewer, Topic topic);
  [[nodiscard]] bool empty() const { return viewers_.empty(); }

  // Tells the viewers of what is new, and says whether more is waiting.
  bool catch_up(store::Reader& reader);
  // Ends the subscriptions of those who may no longer be in a room.
  void check_members(store::Reader& reader);

 private:
  void announce(store::Reader& reader, const v1::Event& event);
  void tell_room(store::Reader& reader, const v1::Event& event, const std::string& type);
  void tell_winner(const v1::Event& event);
  void tell(const Topic& topic, const v1::Broadcast& broadcast, const Topic* told_already = nullptr);
  void check_room(store::Reader& reader, const Topic& room);

  AppId app_;
  std::int64_t cursor_;
  std::map<Topic, std::unordered_set<Viewer*>> viewers_;
  // The latest claim on each packet, since they were last told.
  std::map<std::string, v1::Event> claims_;
  Steady::time_point claims_due_at_;
};

}  // namespace laisee::delivery
