#include "events/events.h"
#include "packets/funding.h"
#include "packets/packet.h"
#include "packets/packets.h"

namespace laisee::packets {
namespace {

using namespace std::chrono_literals;

constexpr int kPacketsAtOnce = 256;
constexpr std::int64_t kWinnersAtOnce = 200;

// Soon at first, and then ever more seldom, for what waits on a balance or a thaw.
void schedule_retry(Packet& packet, Instant now) {
  const bool waiting = packet.state == State::refunding || packet.waiting_count > 0;
  const Instant closed_at = packet.is_lottery() ? packet.draw_at : packet.expires_at;
  packet.due_at = waiting ? now + std::clamp<Millis>((now - closed_at) / 20, 1s, 5min) : Instant{};
}

// A step on one packet, which it locks. `run` gets the packet as it is by then, and says whether it did anything.
store::Step on_packet(const Packet& seen, std::size_t weight, std::function<void(store::Wants&, const Packet&)> want,
                      std::function<bool(store::Txn&, Packet&)> run) {
  return {[id = seen.id, more = std::move(want)](store::Wants& wants) {
            const Packet* packet = wants.find(packets, {id});
            if (packet == nullptr) return;
            want_refund(wants, *packet);
            if (more) more(wants, *packet);
          },
          [id = seen.id, change = std::move(run)](store::Txn& txn) -> Status {
            Packet packet = *txn.find(packets, {id});
            if (!change(txn, packet)) return refuse(kRequestConflict, "there was nothing to do");
            txn.put(packets, std::move(packet));
            return {};
          },
          weight};
}

// For a lottery this closes the entries, which fixes the winners: they are the lowest tickets.
store::Step close_packet(const Packet& seen, bool& refunded) {
  return on_packet(seen, 1, {}, [&refunded](store::Txn& txn, Packet& packet) {
    refunded = false;
    const bool due = packet.state == State::refunding || (packet.state == State::open && packet.due_at <= txn.now());
    if (!due) return false;
    if (!packet.announced) {
      announce(txn, packet);
      return true;
    }
    if (packet.state == State::open && packet.is_lottery()) {
      packet.state = State::drawing;
      return true;
    }
    refund(txn, packet);
    refunded = packet.state == State::refunded;
    schedule_retry(packet, txn.now());
    return true;
  });
}

void want_winner(store::Wants& wants, const Packet& packet, UserId user) {
  wants.add(claims, {packet.id, user});
  wallet::want(wants, coins_of(packet.app, user));
}

// A frozen winner waits. A closed one's share is retired as it is paid.
bool pay_winner(store::Txn& txn, const Packet& packet, Claim& claim) {
  const bool may_receive =
      wallet::is_closed(txn, packet.app, claim.user_id) || wallet::require_active(txn, packet.app, claim.user_id);
  wallet::Payouts unused;
  return may_receive && pay_claim(txn, packet, claim, unused);
}

void end_draw(store::Txn& txn, Packet& packet) {
  v1::Event event = event_about(packet);
  event.set_seed(lottery_seed(txn.keys(), packet));
  events::emit(txn, packet.app, "red_packet.drawn", event);
  if (packet.remaining_count == 0) {
    finish(txn, packet);
  } else {
    refund(txn, packet);
  }
  schedule_retry(packet, txn.now());
}

store::Step pay_next_winners(store::Reader& reader, const Packet& seen) {
  const auto winners =
      reader.select(entrants, {"WHERE packet_id = ? AND ticket > ? ORDER BY ticket LIMIT ?",
                               {seen.id, seen.last_ticket, std::min(kWinnersAtOnce, seen.remaining_count)}});
  const auto want = [winners](store::Wants& wants, const Packet& packet) {
    want_shares(wants, packet);
    for (const Entrant& winner : winners) want_winner(wants, packet, winner.user_id);
  };
  return on_packet(seen, winners.size() + 1, want,
                   [winners, after = seen.last_ticket](store::Txn& txn, Packet& packet) {
                     if (packet.state != State::drawing || packet.last_ticket != after) return false;
                     for (const Entrant& winner : winners) {
                       Claim claim = take_share(txn, packet, winner.user_id);
                       if (!pay_winner(txn, packet, claim)) ++packet.waiting_count;
                       txn.insert(claims, claim);
                       packet.last_ticket = winner.ticket;
                     }
                     if (packet.remaining_count == 0 || std::ssize(winners) < kWinnersAtOnce) end_draw(txn, packet);
                     return true;
                   });
}

store::Step pay_waiting_winners(const Packet& seen, const std::vector<UserId>& users) {
  const auto want = [users](store::Wants& wants, const Packet& packet) {
    for (const UserId user : users) want_winner(wants, packet, user);
  };
  return on_packet(seen, users.size(), want, [users](store::Txn& txn, Packet& packet) {
    for (const UserId user : users) {
      Claim claim = *txn.find(claims, {packet.id, user});
      if (claim.transaction_id != Id{} || !pay_winner(txn, packet, claim)) continue;
      txn.put(claims, claim);
      --packet.waiting_count;
    }
    schedule_retry(packet, txn.now());
    return true;
  });
}

struct Sweep {
  bool progressed = false;
  std::int32_t refunds = 0;
};

// Takes each of the due packets one step further. `app` is 0 for all.
Sweep sweep(store::Store& store, AppId app, int limit) {
  std::deque<bool> refunded;
  const auto outcomes = store.perform_all(store.read([&](store::Reader& reader) {
    std::vector<store::Step> steps;
    const store::Sql due = store::Sql("WHERE due_at > 0 AND due_at <= ?", {reader.now()})
                               .filter("app + 0 = ?", app)
                               .add("ORDER BY due_at LIMIT ?", {limit});
    for (const Packet& packet : reader.select(packets, due)) {
      if (packet.state == State::drawing) {
        steps.push_back(pay_next_winners(reader, packet));
        continue;
      }
      if (packet.state == State::open || packet.state == State::refunding)
        steps.push_back(close_packet(packet, refunded.emplace_back()));
      if (packet.waiting_count == 0) continue;
      const auto waiting =
          reader.column<UserId>({"SELECT user_id FROM claims WHERE packet_id = ? AND transaction_id = 0", {packet.id}});
      for (auto first = waiting.begin(); first != waiting.end();) {
        const auto end = first + std::min(kWinnersAtOnce, waiting.end() - first);
        steps.push_back(pay_waiting_winners(packet, {std::exchange(first, end), end}));
      }
    }
    return steps;
  }));
  return {std::ranges::any_of(outcomes, &Status::has_value),
          static_cast<std::int32_t>(std::ranges::count(refunded, true))};
}

}  // namespace

store::Job settling_job(store::Store& store) {
  return {"settle_packets", [&store] { return sweep(store, {}, kPacketsAtOnce).progressed; }, 200ms};
}

void serve_settling(api::Registry& registry) {
  registry.handle<v1::ExpireRedPacketsRequest>(
      [&registry](const api::CallPtr& call, const v1::ExpireRedPacketsRequest& request) {
        registry.offload(call, [&registry, call, limit = request.batch_size() == 0 ? 100 : request.batch_size()] {
          v1::ExpireRedPacketsResponse response;
          response.set_refunded_count(sweep(registry.store(), call->app(), limit).refunds);
          call->answer(Result<v1::ExpireRedPacketsResponse>(response));
        });
      });
}

}  // namespace laisee::packets
