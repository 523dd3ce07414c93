#include "delivery/lane.h"

#include "api/messages.h"
#include "core/metrics.h"
#include "events/alerts.h"

namespace laisee::delivery {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kWindowMax = 32;
constexpr Millis kBackOffMax = 10s;
constexpr auto kOldSecretLife = 24h;

}  // namespace

std::shared_ptr<void> Lane::run(const std::shared_ptr<Lane>& lane, const store::Tables& wake_on) {
  const store::Job job{"deliver", [lane] { return lane->advance(); }, 250ms, wake_on, 5ms};
  return {new store::Worker(lane->store_, job), [lane](const store::Worker* worker) {
            lane->stopping_ = true;
            delete worker;
          }};
}

const Destination* Lane::refresh(store::Reader& reader) {
  const Destination* stored = reader.find(destinations, {app_, id_});
  if (stored == nullptr) return nullptr;
  if (stored->revision != revision_) {
    const auto unseal = [&](const Bytes& sealed) { return sealed.empty() ? "" : reader.keys().unseal(sealed); };
    sender_.reset();
    target_.emplace(app_, api::unpack<v1::Destination>(stored->settings), unseal(stored->sealed_secret),
                    unseal(stored->sealed_old_secret), stored->rotated_at + kOldSecretLife, guard_, store_, stopping_);
    sender_ = make_sender(*target_);
    revision_ = stored->revision;
    resume_at_ = {};
  }
  return !settings().paused() && may_send() ? stored : nullptr;
}

std::size_t Lane::window(std::size_t waiting) const {
  return failure_streak_ > 0 || settings().max_per_second() > 0 ? 1 : std::min(waiting, kWindowMax);
}

std::vector<Outcome> Lane::send(std::span<const v1::Event> events) {
  if (const int rate = settings().max_per_second(); rate > 0) {
    std::this_thread::sleep_until(next_send_at_);
    next_send_at_ = Steady::now() + Steady::duration{1s} / rate;
  }
  std::vector<Outcome> outcomes = sender_->send(events);
  note(outcomes);
  return outcomes;
}

void Lane::note(const std::vector<Outcome>& outcomes) {
  static auto& tries = metrics::counters("laisee_deliveries_total", "Tries to deliver an event or a payout");
  const Outcome* setback = nullptr;
  for (const Outcome& outcome : outcomes) {
    tries
        .Add({{"kind", settings().kind()},
              {"outcome", outcome.kind == Outcome::Kind::delivered ? "delivered" : "failed"}})
        .Increment();
    const bool receivers_fault = outcome.kind != Outcome::Kind::delivered && outcome.kind != Outcome::Kind::rejected;
    if (receivers_fault && (setback == nullptr || outcome.kind == Outcome::Kind::pause)) setback = &outcome;
  }
  failure_streak_ = setback == nullptr ? 0 : std::min(failure_streak_ + 1, 10);
  if (setback == nullptr) return;
  resume_at_ =
      Steady::now() + std::max<Millis>(std::min(100ms * (1 << failure_streak_), kBackOffMax), setback->retry_after);
  if (setback->kind == Outcome::Kind::pause) pause(setback->reason);
}

void Lane::pause(const std::string& reason) {
  store_.perform({[this](store::Wants& wants) { wants.add(destinations, {app_, id_}); },
                  [&](store::Txn& txn) -> Status {
                    const Destination* stored = txn.find(destinations, {app_, id_});
                    // An operator may have mended it meanwhile.
                    if (stored == nullptr || stored->revision != revision_) return {};
                    v1::Destination paused = settings();
                    paused.set_paused(true);
                    paused.set_paused_reason(reason);
                    Destination row = *stored;
                    row.settings = api::pack(paused);
                    row.revision = txn.new_id();
                    txn.put(destinations, std::move(row));
                    events::raise_alert(txn, app_, "destination_paused", paused.destination_id(),
                                        "paused until an operator resumes it: " + reason);
                    return {};
                  }});
}

}  // namespace laisee::delivery
