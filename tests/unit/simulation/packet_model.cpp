#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include "core/crypto.h"
#include "laisee/v1/house.pb.h"
#include "laisee/v1/packets.pb.h"
#include "model.h"

namespace laisee::test {
namespace {

constexpr std::int64_t kDelayMs = 3000;
constexpr std::int64_t kDrawMs = 20'000;
constexpr std::int64_t kLifeMs = 60'000;
constexpr int kDailySends = 25;
constexpr int kDailyClaims = 60;

struct Packet {
  std::int64_t sender;
  std::string type;
  bool equal;
  Coins total;
  std::int64_t count;
  bool has_passphrase = false;
  std::set<std::int64_t> recipients{};

  std::string id{};
  std::int64_t sent_at = 0;
  std::int64_t opens_at = 0;
  std::int64_t expires_at = 0;
  Coins left = total;
  bool closed = false;
  std::set<std::int64_t> winners{};
  std::set<std::int64_t> entrants{};
  std::map<std::int64_t, Coins> unpaid{};
  // Each player's count of wrong guesses, and the last.
  std::map<std::int64_t, std::pair<int, std::int64_t>> guesses{};
  Model::Charges charges{};
};

struct Rain {
  std::string id;
  std::vector<Packet*> packets;
  bool cancelled = false;
};

// A count that starts again each day, and never goes back one.
struct Daily {
  [[nodiscard]] int at(std::int64_t now) const { return now / kDayMs > day ? 0 : count; }
  void add(std::int64_t now) { *this = {std::max(day, now / kDayMs), at(now) + 1}; }

  std::int64_t day = 0;
  int count = 0;
};

class PacketModel {
 public:
  explicit PacketModel(Model& model) : m_(model) {}

  std::optional<Move> send() {
    const std::int64_t sender = m_.any_user();
    const auto [packet, fields] = draft(sender, m_.one_in(25) ? "lottery" : m_.one_in(5) ? "delayed" : "normal");
    // Who wins follows from its id, which only a round of its own at a new time makes the same in every run.
    const bool lottery = packet.type == "lottery";
    if (lottery && !m_.clock_is_ahead) return std::nullopt;
    return Move{.rpc = "SendPacket",
                .player = sender,
                .fields = fmt::format(R"({},"room_id":"r","packet_type":"{}")", fields, packet.type),
                .alone = lottery,
                .object =
                    [=, this, packet = packet](Objections& no) {
                      m_.can_act(no.when(packet.total < packet.count, "RED_PACKET_AMOUNT_TOO_SMALL")
                                     .when(sends_[sender].at(m_.now) >= kDailySends, "DAILY_SEND_LIMIT_REACHED"),
                                 sender);
                      m_.can_change(no, sender, "COIN", -packet.total);
                    },
                .apply = with<v1::SendPacketResponse>([=, this, packet = packet](const auto& answer) {
                  EXPECT_EQ(answer.balance_after(), m_.change(sender, "COIN", -packet.total));
                  sends_[sender].add(m_.now);
                  open(packet, answer.packet().packet_id(), m_.now + (packet.type == "delayed" ? kDelayMs : 0),
                       m_.now + kLifeMs);
                })};
  }

  Move send_rain() {
    const auto [packet, fields] = draft(0, "normal");
    const std::int64_t asked_opening = m_.one_in(2) ? 0 : m_.now + m_.between(1, 40'000);
    return {.rpc = "SendHousePackets",
            .fields = fmt::format(R"({},"room_ids":["r","s"],"open_at_ms":{})", fields, asked_opening),
            .object =
                [this, packet = packet](Objections& no) {
                  m_.can_issue(no.when(packet.total < packet.count, "RED_PACKET_AMOUNT_TOO_SMALL"), "house_packets",
                               2 * packet.total);
                },
            .apply = with<v1::RainResponse>([=, this, packet = packet](const auto& answer) {
              Rain& rain = rains_.emplace_back(answer.rain().rain_id());
              const std::int64_t opens_at = std::max(m_.now, asked_opening);
              ASSERT_EQ(answer.rain().packet_ids_size(), 2);
              for (const std::string& id : answer.rain().packet_ids())
                rain.packets.emplace_back(&open(packet, id, opens_at, opens_at + kLifeMs))->charges =
                    m_.issue("house_packets", packet.total);
            })};
  }

  std::optional<Move> cancel_rain() {
    if (rains_.empty()) return std::nullopt;
    Rain* rain = &m_.recent(rains_, 3);
    return Move{.rpc = "CancelRain",
                .fields = fmt::format(R"("rain_id":"{}")", rain->id),
                .object =
                    [=, this](Objections& no) {
                      for (const Packet* packet : rain->packets)
                        no.when(!rain->cancelled && (!is_waiting(*packet) || !packet->winners.empty()), "RAIN_OPENED");
                    },
                .apply =
                    [=, this](const auto*) {
                      rain->cancelled = true;
                      for (Packet* packet : rain->packets) refund(*packet);
                    }};
  }

  std::optional<Move> claim_or_join() {
    if (packets_.empty()) return std::nullopt;
    Packet* packet = &m_.recent(packets_, 25);
    const std::int64_t user = m_.any_user();
    // 0 is the right one.
    const std::int64_t guess = m_.one_in(3) ? 0 : m_.between(1, 9);
    const std::string fields = fmt::format(R"("packet_id":"{}","passphrase":"{}")", packet->id,
                                           guess == 0 ? "LUCKY word" : std::to_string(guess));
    if (packet->type == "lottery") return join(packet, user, guess, fields);
    return Move{.rpc = "ClaimPacket",
                .player = user,
                .fields = fields,
                .object =
                    [=, this](Objections& no) {
                      no.when(packet->winners.contains(user), "RED_PACKET_ALREADY_CLAIMED")
                          .when(std::ssize(packet->winners) == packet->count, "RED_PACKET_SOLD_OUT");
                      no.when(packet->closed || m_.now >= packet->expires_at, "RED_PACKET_EXPIRED")
                          .when(is_waiting(*packet), "RED_PACKET_NOT_OPEN");
                      admit(no, *packet, user, guess);
                    },
                .apply = with<v1::ClaimPacketResponse>([=, this](const auto& answer) {
                  win(*packet, user, answer.claim().amount());
                  claims_[user].add(m_.now);
                  EXPECT_EQ(answer.balance_after(), pay(user, answer.claim().amount()));
                })};
  }

  void settle() {
    m_.work("settle_packets");
    std::erase_if(unsettled_, [this](Packet* packet) {
      const bool lottery = packet->type == "lottery";
      const bool draws = lottery && !packet->closed && m_.now >= packet->sent_at + kDrawMs;
      if (draws || !packet->unpaid.empty()) follow_draw(*packet);
      if (draws || m_.now >= packet->expires_at) refund(*packet);
      return packet->closed && packet->unpaid.empty();
    });
  }

 private:
  std::pair<Packet, std::string> draft(std::int64_t sender, const std::string& type) {
    Packet packet{sender, type, m_.one_in(3), m_.between(1, 400), m_.between(1, 8), m_.one_in(5)};
    for (int i = m_.one_in(8) ? 12 : 0; i > 0; --i) packet.recipients.insert(m_.any_user());
    return {
        packet,
        fmt::format(R"("total_amount":{},"packet_count":{},"split":"{}","passphrase":"{}","recipient_user_ids":[{}])",
                    packet.total, packet.count,
                    packet.equal            ? "equal"
                    : packet.total % 2 == 0 ? "lucky"
                                            : "random",
                    packet.has_passphrase ? "lucky-word" : "", fmt::join(packet.recipients, ","))};
  }

  Packet& open(const Packet& drafted, const std::string& id, std::int64_t opens_at, std::int64_t expires_at) {
    Packet& packet = *unsettled_.emplace_back(&packets_.emplace_back(drafted));
    std::tie(packet.id, packet.sent_at, packet.opens_at, packet.expires_at) =
        std::tie(id, m_.now, opens_at, expires_at);
    m_.in_packets += packet.total;
    return packet;
  }

  [[nodiscard]] bool is_waiting(const Packet& packet) const {
    return packet.opens_at > packet.sent_at && m_.now < packet.opens_at;
  }

  void admit(Objections& no, Packet& packet, std::int64_t user, std::int64_t guess) {
    m_.can_act(no.when(!packet.recipients.empty() && !packet.recipients.contains(user), "NOT_A_RECIPIENT"), user);
    if (no.empty() && packet.has_passphrase) {
      auto& [wrong, last] = packet.guesses[user];
      no.when(wrong >= 5, "PASSPHRASE_GUESSES_USED").when(wrong < 5 && guess != 0, "PASSPHRASE_WRONG");
      if (wrong < 5 && guess != 0 && std::exchange(last, guess) != guess) ++wrong;
    }
    if (no.empty()) no.when(claims_[user].at(m_.now) >= kDailyClaims, "DAILY_CLAIM_LIMIT_REACHED");
  }

  Move join(Packet* packet, std::int64_t user, std::int64_t guess, const std::string& fields) {
    return {.rpc = "JoinLottery",
            .player = user,
            .fields = fields,
            .takes_id = false,
            .object =
                [=, this](Objections& no) {
                  if (!packet->entrants.contains(user))
                    admit(no.when(packet->closed || m_.now >= packet->sent_at + kDrawMs, "LOTTERY_CLOSED"), *packet,
                          user, guess);
                },
            .apply =
                [=, this](const auto*) {
                  if (packet->entrants.insert(user).second) claims_[user].add(m_.now);
                }};
  }

  static void win(Packet& packet, std::int64_t user, Coins amount) {
    packet.winners.insert(user);
    packet.left -= amount;
    const std::int64_t shares_left = packet.count - std::ssize(packet.winners);
    EXPECT_TRUE(amount >= 1 && packet.left >= shares_left && (shares_left > 0 || packet.left == 0)) << packet.id;
    EXPECT_TRUE(!packet.equal || amount == packet.total / packet.count || amount == packet.total / packet.count + 1)
        << packet.id;
  }

  Coins pay(std::int64_t user, Coins amount) {
    m_.in_packets -= amount;
    return m_.change(user, "COIN", amount);
  }

  void refund(Packet& packet) {
    if (std::exchange(packet.closed, true)) return;
    pay(packet.sender, packet.sender == 0 ? 0 : packet.left);
    if (packet.sender != 0) return;
    m_.in_packets -= packet.left;
    m_.give_back(packet.charges, packet.left);
  }

  // The winners are worked out as the docs tell players to. When a thawed one is paid is up to the server.
  void follow_draw(Packet& packet) {
    const v1::PacketDetail detail =
        m_.get<v1::GetRedPacketResponse>("GetRedPacket", fmt::format(R"("packet_id":"{}")", packet.id)).packet();
    std::vector<std::int64_t> order(packet.entrants.begin(), packet.entrants.end());
    std::ranges::sort(order, {},
                      [&](std::int64_t user) { return sha256(fmt::format("{}:{}", detail.summary().seed(), user)); });
    ASSERT_EQ(detail.claims_size(), std::min<std::int64_t>(packet.count, std::ssize(order)));
    for (int i = 0; i < detail.claims_size(); ++i) {
      const v1::Claim& claim = detail.claims(i);
      ASSERT_EQ(claim.user_id(), order[i]);
      const bool must_wait = m_.frozen.contains(order[i]) && !m_.closed.contains(order[i]);
      if (!packet.closed) {
        win(packet, order[i], packet.unpaid[order[i]] = claim.amount());
        EXPECT_EQ(claim.waiting(), must_wait);
      }
      if (claim.waiting() || packet.unpaid.erase(order[i]) == 0) continue;
      EXPECT_FALSE(must_wait);
      pay(order[i], claim.amount());
    }
  }

  Model& m_;
  std::deque<Packet> packets_;
  std::vector<Packet*> unsettled_;
  std::deque<Rain> rains_;
  std::map<std::int64_t, Daily> sends_;
  std::map<std::int64_t, Daily> claims_;
};

}  // namespace

void model_packets(Model& model) {
  model.ask(
      "UpdateRedPacketConfig",
      fmt::format(
          R"("enabled":true,"custom_max_amount":1000,"custom_max_count":10,"default_region_id":1,"delayed_open_seconds":{},)"
          R"("lottery_seconds":{},"expire_seconds":{},"daily_send_limit":{},"daily_claim_limit":{})",
          kDelayMs / 1000, kDrawMs / 1000, kLifeMs / 1000, kDailySends, kDailyClaims));
  const auto packets = std::make_shared<PacketModel>(model);
  model.add(70, [packets] { return packets->send(); });
  model.add(8, [packets] { return packets->send_rain(); });
  model.add(4, [packets] { return packets->cancel_rain(); });
  model.add(400, [packets] { return packets->claim_or_join(); });
  model.chores.emplace_back([packets] { packets->settle(); });
}

}  // namespace laisee::test
