#pragma once

#include "api/registry.h"
#include "store/jobs.h"
#include "wallet/audit.h"

// Red packets: normal, delayed and lottery.
namespace laisee::packets {

store::Tables tables();
void serve(api::Registry& registry);
// Draws lotteries, refunds what has expired, and pays those who had to wait.
store::Job settling_job(store::Store& store);
void audit(wallet::Books& books);
// A wallet::Eraser.
std::optional<store::Step> erase_greetings(store::Reader& reader, AppId app, UserId user);

// Of the packets sent since a time.
struct Activity {
  std::int64_t sent = 0;
  std::int64_t claimed = 0;
};
Activity activity(store::Reader& reader, AppId app, Instant since);

// Whether nothing can be won from the packet any more.
bool has_ended(store::Reader& reader, AppId app, std::string_view packet_id);

// For `serve`, by the file that has them.
void serve_config(api::Registry& registry);
void serve_sending(api::Registry& registry);
void serve_claiming(api::Registry& registry);
void serve_settling(api::Registry& registry);
void serve_views(api::Registry& registry);
void serve_house(api::Registry& registry);

}  // namespace laisee::packets
