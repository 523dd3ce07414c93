#pragma once

#include "api/registry.h"

// Rooms and their members, as the app's backend registers them.
namespace laisee::rooms {

struct Room {
  AppId app;
  std::string room_id;
  std::int64_t region_id;
  bool members_only;
};
BOOST_DESCRIBE_STRUCT(Room, (), (app, room_id, region_id, members_only))
inline const store::Table<Room> rooms{"rooms", {.key_size = 2, .stage = store::Stage::second}};

struct Member {
  AppId app;
  std::string room_id;
  UserId user_id;
};
BOOST_DESCRIBE_STRUCT(Member, (), (app, room_id, user_id))
inline const store::Table<Member> members{"room_members", {.key_size = 3, .stage = store::Stage::second}};

// Asks for what `enter` needs.
void want_entry(store::Wants& wants, AppId app, std::string_view room_id, UserId user);
// The room, or null if it is not registered. Refuses one who is not a member of a members-only room.
Result<const Room*> enter(store::RowSource& source, AppId app, std::string_view room_id, UserId user);

store::Tables tables();
void serve(api::Registry& registry);

}  // namespace laisee::rooms
