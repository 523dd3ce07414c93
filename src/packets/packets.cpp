#include "packets/packets.h"

#include "packets/packet.h"

namespace laisee::packets {

store::Tables tables() { return {&configs, &packets, &share_runs, &claims, &entrants, &send_days}; }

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

void serve(api::Registry& registry) {
  serve_config(registry);
  serve_sending(registry);
  serve_claiming(registry);
  serve_settling(registry);
  serve_views(registry);
}

}  // namespace laisee::packets
