#pragma once

#include "store/table.h"

namespace laisee::packets {

struct Config {
  AppId app;
  // A v1::RedPacketConfig.
  Bytes settings;
};
BOOST_DESCRIBE_STRUCT(Config, (), (app, settings))
inline const store::Table<Config> configs{"packet_configs", {}};

// What has been done to a packet. Its status also depends on the clock.
enum class State : std::int64_t {
  open,
  // A lottery whose entries are closed, and whose winners are being paid.
  drawing,
  finished,
  // Closed, with a refund that does not fit the sender's balance yet.
  refunding,
  refunded,
};

struct Packet {
  Id id;
  AppId app;
  // The half of the public id that cannot be guessed.
  Id secret;
  UserId sender_user_id;
  std::string room_id;
  std::int64_t region_id;
  std::string packet_type;
  std::string split;
  std::string greeting;
  Coins total_amount;
  std::int64_t packet_count;
  bool forbid_self_claim;
  Instant created_at;
  Instant open_at;
  Instant expires_at;
  Instant draw_at;
  Id transaction_id;

  State state;
  // When there is next something to do for it; the epoch if there is not.
  Instant due_at;
  Coins remaining_amount;
  std::int64_t remaining_count;
  Id refund_transaction_id;
  Instant refunded_at;
  std::int64_t entrant_count;
  // The ticket of the last winner who has a claim.
  Bytes last_ticket;
  // Winners whose claim is not paid yet.
  std::int64_t waiting_count;

  [[nodiscard]] bool is_lottery() const { return packet_type == "lottery"; }
  [[nodiscard]] std::int64_t claimed_count() const { return packet_count - remaining_count; }
};
BOOST_DESCRIBE_STRUCT(Packet, (),
                      (id, app, secret, sender_user_id, room_id, region_id, packet_type, split, greeting, total_amount,
                       packet_count, forbid_self_claim, created_at, open_at, expires_at, draw_at, transaction_id, state,
                       due_at, remaining_amount, remaining_count, refund_transaction_id, refunded_at, entrant_count,
                       last_ticket, waiting_count))
inline const store::Table<Packet> packets{"packets",
                                          {.locked = true,
                                           .indexes = {{{"due_at"}},
                                                       {{"app", "id"}},
                                                       {{"app", "sender_user_id", "id"}},
                                                       {{"app", "room_id", "id"}},
                                                       {{"app", "room_id", "expires_at"}}}}};

// A run of a packet's shares, so that a batch loads few of a large packet's.
struct ShareRun {
  Id packet_id;
  std::int64_t run;
  // 8 bytes each, little-endian.
  Bytes amounts;
};
BOOST_DESCRIBE_STRUCT(ShareRun, (), (packet_id, run, amounts))
inline const store::Table<ShareRun> share_runs{"packet_shares",
                                               {.key_size = 2, .stage = store::Stage::second, .bulky = true}};

struct Claim {
  Id packet_id;
  UserId user_id;
  // From 0.
  std::int64_t share;
  Coins amount;
  // 0 while a lottery's winner waits to be paid.
  Id transaction_id;
  Instant created_at;
};
BOOST_DESCRIBE_STRUCT(Claim, (), (packet_id, user_id, share, amount, transaction_id, created_at))
inline const store::Table<Claim> claims{
    "claims", {.key_size = 2, .stage = store::Stage::second, .indexes = {{{"packet_id", "share"}, true}}}};

struct Entrant {
  Id packet_id;
  UserId user_id;
  Bytes ticket;
};
BOOST_DESCRIBE_STRUCT(Entrant, (), (packet_id, user_id, ticket))
inline const store::Table<Entrant> entrants{
    "lottery_entrants", {.key_size = 2, .stage = store::Stage::second, .indexes = {{{"packet_id", "ticket"}}}}};

// How many packets a player sent on the last day that they sent any.
struct SendDay {
  AppId app;
  UserId user_id;
  // Days since 1970, in UTC.
  std::int64_t utc_day;
  std::int64_t sent_count;
};
BOOST_DESCRIBE_STRUCT(SendDay, (), (app, user_id, utc_day, sent_count))
inline const store::Table<SendDay> send_days{"packet_send_days",
                                             {.key_size = 2, .stage = store::Stage::third, .locked = true}};

}  // namespace laisee::packets
