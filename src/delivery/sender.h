#pragma once

#include <span>

#include "delivery/address_guard.h"
#include "delivery/tables.h"
#include "store/store.h"

namespace laisee::delivery {

struct Outcome {
  enum class Kind {
    delivered,
    // It did not arrive, or sending it again is harmless.
    retry,
    // Sending it again would not help.
    rejected,
    // It may have been applied, and must not be sent again.
    unknown,
    // Nothing will work until an operator has looked at the destination.
    pause,
  };

  Kind kind = Kind::delivered;
  std::string reason{};
  std::chrono::seconds retry_after{0};
};

// What a sender is made from.
struct Target {
  AppId app;
  v1::Destination settings;
  std::string secret;
  std::string old_secret;
  Instant old_secret_until;
  AddressGuard guard;
  store::Store& store;
  // Set when the node wants the thread back.
  const std::atomic<bool>& stopping;

  [[nodiscard]] std::chrono::seconds timeout() const;
};

// One kind of destination. A payout comes to it as an event of the type "payout".
class Sender {
 public:
  virtual ~Sender() = default;

  // Sends them side by side, and gives an outcome for each.
  virtual std::vector<Outcome> send(std::span<const v1::Event> events) = 0;
  // Whether the receiver can tell a repeat from a new message.
  [[nodiscard]] virtual bool repeats_are_safe() const { return true; }
  // Anything but `delivered` means that nothing can be sent now.
  virtual Outcome connect() { return {}; }
};

std::unique_ptr<Sender> make_sender(const Target& target);
std::unique_ptr<Sender> webhook_sender(const Target& target);
std::unique_ptr<Sender> tencent_sender(const Target& target);
std::unique_ptr<Sender> nats_sender(const Target& target);
std::unique_ptr<Sender> grpc_sender(const Target& target);

// Fills in the defaults that are stored, and refuses settings that cannot work.
Status complete_settings(v1::Destination& settings, bool has_secret, const AddressGuard& guard);

bool takes_events(const v1::Destination& settings);
bool takes(const v1::Destination& settings, const v1::Event& event);
// The wait after this many failed tries; nothing once they are used up. An operator's replay starts another series.
std::optional<Millis> retry_wait(const v1::Destination& settings, std::int64_t attempts, const Outcome& outcome);

// An event as viewers are told of it.
v1::Broadcast broadcast_of(std::string type, v1::Event event);

}  // namespace laisee::delivery
