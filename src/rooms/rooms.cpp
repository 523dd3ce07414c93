#include "rooms/rooms.h"

#include "api/messages.h"
#include "laisee/v1/rooms.pb.h"

namespace laisee::rooms {
namespace {

std::unexpected<Refusal> no_such_room() { return refuse(kNotFound, "there is no such room: register it first"); }

v1::Room describe(const Room& room) {
  v1::Room described;
  described.set_room_id(room.room_id);
  described.set_region_id(room.region_id);
  described.set_members_only(room.members_only);
  return described;
}

v1::RoomResponse respond_with(const Room& room) {
  v1::RoomResponse response;
  *response.mutable_room() = describe(room);
  return response;
}

Room put_room(store::Txn& txn, AppId app, const v1::Room& given) {
  const Room* stored = txn.find(rooms, {app, given.room_id()});
  Room room = stored != nullptr ? *stored : Room{app, given.room_id(), 0, false};
  if (given.has_region_id()) room.region_id = given.region_id();
  if (given.has_members_only()) room.members_only = given.members_only();
  txn.put(rooms, room);
  return room;
}

struct PutRoom : api::Write<v1::PutRoomRequest, v1::RoomResponse> {
  void want(store::Wants& wants) const { wants.add(rooms, {call.app(), request.room().room_id()}); }

  Result<Response> run(store::Txn& txn) {
    if (const Room* stored = txn.find(rooms, {call.app(), request.room().room_id()})) note_before(describe(*stored));
    return respond_with(put_room(txn, call.app(), request.room()));
  }
};

struct PutRooms : api::Write<v1::PutRoomsRequest, v1::PutRoomsResponse> {
  [[nodiscard]] std::size_t weight() const { return request.rooms_size(); }

  void want(store::Wants& wants) const {
    for (const v1::Room& room : request.rooms()) wants.add(rooms, {call.app(), room.room_id()});
  }

  Result<Response> run(store::Txn& txn) const {
    for (const v1::Room& room : request.rooms()) put_room(txn, call.app(), room);
    Response response;
    response.set_room_count(request.rooms_size());
    return response;
  }
};

struct MemberChanges {
  std::vector<std::int64_t> add;
  std::vector<std::int64_t> remove;
};

MemberChanges changes_of(const v1::AddMemberRequest& request) { return {{request.user_id()}, {}}; }
MemberChanges changes_of(const v1::RemoveMemberRequest& request) { return {{}, {request.user_id()}}; }
MemberChanges changes_of(const v1::ChangeMembersRequest& request) {
  return {{request.add().begin(), request.add().end()}, {request.remove().begin(), request.remove().end()}};
}

template <class Request>
struct ChangeMembers : api::Write<Request, v1::MembersChanged> {
  AppId app = this->call.app();
  std::string room_id = this->request.room_id();
  MemberChanges changes = changes_of(this->request);

  [[nodiscard]] std::size_t weight() const { return changes.add.size() + changes.remove.size(); }

  void want(store::Wants& wants) const {
    for (const std::int64_t user : changes.add) want_entry(wants, app, room_id, UserId{user});
    for (const std::int64_t user : changes.remove) want_entry(wants, app, room_id, UserId{user});
    wants.add(rooms, {app, room_id});
  }

  Result<v1::MembersChanged> run(store::Txn& txn) const {
    if (txn.find(rooms, {app, room_id}) == nullptr) return no_such_room();
    v1::MembersChanged changed;
    for (const std::int64_t user : changes.add) {
      if (txn.find(members, {app, room_id, user}) != nullptr) continue;
      txn.put(members, {app, room_id, UserId{user}});
      changed.set_added(changed.added() + 1);
    }
    for (const std::int64_t user : changes.remove) {
      if (txn.find(members, {app, room_id, user}) == nullptr) continue;
      txn.erase(members, {app, room_id, user});
      changed.set_removed(changed.removed() + 1);
    }
    return changed;
  }
};

Result<v1::RoomResponse> get_room(const api::Call& call, const v1::GetRoomRequest& request, store::Reader& reader) {
  const Room* room = reader.find(rooms, {call.app(), request.room_id()});
  if (room == nullptr) return no_such_room();
  return respond_with(*room);
}

Result<v1::ListRoomsResponse> list_rooms(const api::Call& call, const v1::ListRoomsRequest& request,
                                         store::Reader& reader) {
  v1::ListRoomsResponse response;
  for (const Room& room :
       api::Page(request.paging())
           .select(reader, rooms, {"WHERE app = ?", {call.app()}}, "room_id", *response.mutable_paging())) {
    *response.add_items() = describe(room);
  }
  return response;
}

Result<v1::ListMembersResponse> list_members(const api::Call& call, const v1::ListMembersRequest& request,
                                             store::Reader& reader) {
  if (reader.find(rooms, {call.app(), request.room_id()}) == nullptr) return no_such_room();
  v1::ListMembersResponse response;
  const store::Sql where("WHERE app = ? AND room_id = ?", {call.app(), request.room_id()});
  for (const Member& member :
       api::Page(request.paging()).select(reader, members, where, "user_id", *response.mutable_paging())) {
    response.add_items(raw(member.user_id));
  }
  return response;
}

}  // namespace

void want_entry(store::Wants& wants, AppId app, std::string_view room_id, UserId user) {
  wants.add(rooms, {app, room_id});
  wants.add(members, {app, room_id, user});
}

Result<const Room*> enter(store::RowSource& source, AppId app, std::string_view room_id, UserId user) {
  const Room* room = source.find(rooms, {app, room_id});
  if (room != nullptr && room->members_only && source.find(members, {app, room_id, user}) == nullptr) {
    return refuse(kForbidden, "only the room's members can do this");
  }
  return room;
}

store::Tables tables() { return {&rooms, &members}; }

void serve(api::Registry& registry) {
  registry.write<PutRoom>();
  registry.write<PutRooms>();
  registry.write<ChangeMembers<v1::AddMemberRequest>>();
  registry.write<ChangeMembers<v1::RemoveMemberRequest>>();
  registry.write<ChangeMembers<v1::ChangeMembersRequest>>();
  registry.read(get_room);
  registry.read(list_rooms);
  registry.read(list_members);
}

}  // namespace laisee::rooms
