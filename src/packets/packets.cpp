#include "packets/packets.h"

#include "packets/tables.h"

namespace laisee::packets {

store::Tables tables() { return {&configs, &packets, &share_runs, &claims, &entrants, &send_days}; }

void serve(api::Registry& registry) {
  serve_config(registry);
  serve_sending(registry);
  serve_claiming(registry);
  serve_settling(registry);
  serve_views(registry);
}

}  // namespace laisee::packets
