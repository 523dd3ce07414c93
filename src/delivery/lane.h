#pragma once

#include "delivery/sender.h"
#include "store/jobs.h"

namespace laisee::delivery {

// What sending events and sending payouts to one destination share: its settings as they are now,
// its pace, and backing off while it fails. Each lane has a thread, so none waits for another.
class Lane {
 public:
  Lane(store::Store& store, AddressGuard guard, AppId app, Id destination_id)
      : store_(store), app_(app), id_(destination_id), guard_(guard) {}
  Lane(const Lane&) = delete;
  virtual ~Lane() = default;

  // Runs the lane until the result is dropped.
  static std::shared_ptr<void> run(const std::shared_ptr<Lane>& lane, const store::Tables& wake_on);

 protected:
  // Does a bounded piece of work, and says whether more is waiting.
  virtual bool advance() = 0;

  // Brings the settings up to date. Null if nothing may be sent now.
  const Destination* refresh(store::Reader& reader);
  [[nodiscard]] const v1::Destination& settings() const { return target_->settings; }
  [[nodiscard]] Sender& sender() const { return *sender_; }
  [[nodiscard]] bool may_send() const { return !stopping_ && Steady::now() >= resume_at_; }
  [[nodiscard]] int failure_streak() const { return failure_streak_; }
  [[nodiscard]] std::chrono::seconds timeout() const { return target_->timeout(); }

  // How many to send side by side. One at a time keeps them in order, and probes a failing receiver gently.
  [[nodiscard]] std::size_t window(std::size_t waiting) const;
  // Keeps the pace, sends, and notes the outcomes.
  std::vector<Outcome> send(std::span<const v1::Event> events);
  void note(const std::vector<Outcome>& outcomes);

  store::Store& store_;
  const AppId app_;
  const Id id_;

 private:
  void pause(const std::string& reason);

  AddressGuard guard_;
  std::atomic<bool> stopping_ = false;
  Id revision_{};
  std::optional<Target> target_;
  std::unique_ptr<Sender> sender_;
  int failure_streak_ = 0;
  Steady::time_point resume_at_;
  Steady::time_point next_send_at_;
};

std::shared_ptr<void> run_event_lane(store::Store& store, AddressGuard guard, const Destination& destination);
std::shared_ptr<void> run_payout_lane(store::Store& store, AddressGuard guard, const Destination& destination);

}  // namespace laisee::delivery
