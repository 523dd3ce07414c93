#include <cctz/time_zone.h>

#include "api/json_writer.h"
#include "delivery/http_client.h"
#include "delivery/signing.h"

namespace laisee::delivery {
namespace {

Outcome judge(const Reply& reply) {
  if (reply.status >= 200 && reply.status < 300) return {};
  if (reply.status == 0) return {Outcome::Kind::retry, reply.error};
  return {reply.status == 410 ? Outcome::Kind::pause : Outcome::Kind::retry, fmt::format("HTTP {}", reply.status),
          reply.retry_after};
}

class Webhook final : public Sender {
 public:
  explicit Webhook(const Target& target) : target_(target), client_(target) {}

  std::vector<Outcome> send(std::span<const v1::Event> events) override {
    std::vector<Post> posts;
    for (const v1::Event& event : events) posts.push_back(signed_post(event));
    std::vector<Outcome> outcomes;
    for (const Reply& reply : client_.post(posts)) outcomes.push_back(judge(reply));
    return outcomes;
  }

 private:
  // Every try has the same id and body, and a fresh time and signature.
  [[nodiscard]] Post signed_post(const v1::Event& event) const {
    const std::string happened =
        cctz::format("%Y-%m-%dT%H:%M:%E3SZ", from_epoch_ms(event.created_at_ms()), cctz::utc_time_zone());
    std::string body =
        fmt::format(R"({{"type":"{}","timestamp":"{}","data":{}}})", event.event_type(), happened, api::to_json(event));
    const Instant now = target_.store.now();
    const std::int64_t seconds = epoch_ms(now) / 1000;
    std::string signatures = webhook_signature(target_.secret, event.event_id(), seconds, body);
    if (now < target_.old_secret_until)
      signatures += " " + webhook_signature(target_.old_secret, event.event_id(), seconds, body);
    return {target_.settings.url(),
            {"webhook-id: " + event.event_id(), fmt::format("webhook-timestamp: {}", seconds),
             "webhook-signature: " + signatures},
            std::move(body)};
  }

  const Target& target_;
  HttpClient client_;
};

}  // namespace

std::unique_ptr<Sender> webhook_sender(const Target& target) { return std::make_unique<Webhook>(target); }

}  // namespace laisee::delivery
