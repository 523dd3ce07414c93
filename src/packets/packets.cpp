#include "packets/packets.h"

#include "packets/packet.h"

namespace laisee::packets {

store::Tables tables() {
  return {&configs, &packets, &share_runs, &claims, &entrants, &recipients, &guesses, &day_counts, &rains};
}

Activity activity(store::Reader& reader, AppId app, Instant since) {
  Activity found;
  reader.each({"SELECT COUNT(*), SUM(packet_count - remaining_count) FROM packets WHERE app = ? AND id >= ?",
               {app, store::first_id_at(since)}},
              [&](store::Values row) { found = {row[0].number, row[1].number}; });
  return found;
}

bool has_ended(store::Reader& reader, AppId app, std::string_view packet_id) {
  const Packet* packet = PacketRef(packet_id).find(reader, app);
  return packet == nullptr || packet->state != State::open || packet->due_at <= reader.now();
}

std::optional<store::Step> erase_greetings(store::Reader& reader, AppId app, UserId user) {
  constexpr int kPacketsAtOnce = 200;
  const auto ids =
      reader.column<Id>({"SELECT id FROM packets WHERE app = ? AND sender_user_id = ? AND greeting <> '' LIMIT ?",
                         {app, user, kPacketsAtOnce}});
  if (ids.empty()) return std::nullopt;
  return store::Step{[ids](store::Wants& wants) {
                       for (const Id id : ids) wants.add(packets, {id});
                     },
                     [ids](store::Txn& txn) -> Status {
                       for (const Id id : ids) {
                         Packet packet = *txn.find(packets, {id});
                         packet.greeting.clear();
                         txn.put(packets, std::move(packet));
                       }
                       return {};
                     },
                     ids.size()};
}

void serve(api::Registry& registry) {
  serve_config(registry);
  serve_sending(registry);
  serve_claiming(registry);
  serve_settling(registry);
  serve_views(registry);
  serve_house(registry);
}

}  // namespace laisee::packets
