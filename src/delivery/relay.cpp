#include "api/messages.h"
#include "core/metrics.h"
#include "delivery/delivery.h"
#include "delivery/lane.h"
#include "events/events.h"
#include "store/leases.h"
#include "wallet/payouts.h"

namespace laisee::delivery {
namespace {

using namespace std::chrono_literals;

class Relay {
 public:
  Relay(store::Store& store, AddressGuard guard) : store_(store), guard_(guard), leases_(store) {}

  void advance() {
    const std::vector<Destination> all = store_.read([&](store::Reader& reader) {
      std::vector<Destination> found = reader.select(destinations, {""});
      if (!found.empty()) measure_lag(reader);
      return found;
    });
    std::vector<Id> ids;
    std::ranges::transform(all, std::back_inserter(ids), &Destination::id);
    const std::set<Id> held = leases_.hold(ids);

    Lanes event_lanes;
    Lanes payout_lanes;
    for (const Destination& destination : all) {
      const auto keep = [&](Lanes& running, auto start) {
        const auto found = running.find(destination.id);
        return found != running.end() ? found->second : start(store_, guard_, destination);
      };
      if (held.contains(destination.id)) event_lanes[destination.id] = keep(event_lanes_, run_event_lane);
      if (api::unpack<v1::Destination>(destination.settings).payout_assets().empty()) continue;
      payout_lanes[destination.id] = keep(payout_lanes_, run_payout_lane);
    }
    event_lanes_ = std::move(event_lanes);
    payout_lanes_ = std::move(payout_lanes);
    std::erase_if(lag_, [&](const auto& gauge) {
      const bool gone = std::ranges::count(ids, gauge.first) == 0;
      if (gone) lag_family_.Remove(gauge.second);
      return gone;
    });
  }

 private:
  using Lanes = std::map<Id, std::shared_ptr<void>>;

  void measure_lag(store::Reader& reader) {
    reader.each({"SELECT d.id, d.settings, h.last_number - p.last_number FROM destinations d "
                 "JOIN destination_progress p ON p.destination_id = d.id LEFT JOIN event_heads h ON h.app = d.app"},
                [&](store::Values row) {
                  const auto settings = api::unpack<v1::Destination>(row[1].as<std::string>());
                  prometheus::Gauge& gauge =
                      lag_family_.Add({{"destination", settings.destination_id()}, {"kind", settings.kind()}});
                  gauge.Set(takes_events(settings) ? static_cast<double>(row[2].number) : 0);
                  lag_[row[0].as<Id>()] = &gauge;
                });
  }

  store::Store& store_;
  AddressGuard guard_;
  store::Leases leases_;
  prometheus::Family<prometheus::Gauge>& lag_family_ =
      metrics::gauges("laisee_destination_lag_events", "Events that a destination has not been offered yet");
  std::map<Id, prometheus::Gauge*> lag_;
  Lanes event_lanes_;
  Lanes payout_lanes_;
};

}  // namespace

store::Tables tables() { return {&destinations, &progress, &failures}; }

store::Job relay_job(store::Store& store, AddressGuard guard) {
  const auto advance = [relay = std::make_shared<Relay>(store, guard)] {
    relay->advance();
    return false;
  };
  return {"relay", advance, 500ms, {&destinations}};
}

std::int64_t doubt_pending_payouts(store::Store& store) {
  std::int64_t count = 0;
  for (const Destination& destination :
       store.read([](store::Reader& reader) { return reader.select(destinations, {""}); })) {
    const auto settings = api::unpack<v1::Destination>(destination.settings);
    if (settings.kind() != "grpc" || settings.payout_assets().empty()) continue;
    const store::Sql pending("SELECT id FROM payouts WHERE app = ? AND state <= ? AND asset = ? LIMIT 1000",
                             {destination.app, wallet::PayoutState::calling, settings.payout_assets(0)});
    for (std::vector<Id> ids;
         !(ids = store.read([&](store::Reader& reader) { return reader.column<Id>(pending); })).empty();
         count += std::ssize(ids)) {
      store.perform({[&](store::Wants& wants) {
                       for (const Id id : ids) wants.add(wallet::payouts, {id});
                     },
                     [&](store::Txn& txn) -> Status {
                       for (const Id id : ids) {
                         wallet::Payout payout = *txn.find(wallet::payouts, {id});
                         payout.state = wallet::PayoutState::unknown;
                         payout.last_error = "it was pending when the backup was taken, and may have been sent since";
                         txn.put(wallet::payouts, std::move(payout));
                       }
                       return {};
                     }});
    }
  }
  return count;
}

}  // namespace laisee::delivery
