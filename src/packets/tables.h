#pragma once

#include <array>

#include "store/table.h"

namespace laisee::packets {

struct Config {
  AppId app;
  // A v1::RedPacketConfig.
  Bytes settings;
  // Copies from it, which spare every claim its parsing.
  std::int64_t daily_claim_limit;
  std::int64_t daily_device_claim_limit;
};
BOOST_DESCRIBE_STRUCT(Config, (), (app, settings, daily_claim_limit, daily_device_claim_limit))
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

// Who paid for a packet: its sender's balance, the app, or its sender in the app's own system.
enum class Funding : std::int64_t { player, house, prepaid };
inline constexpr std::array<std::string_view, 3> kFundingNames{"player", "house", "prepaid"};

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
  Funding funding;
  // False while a scheduled one is kept from players.
  bool announced;
  // Whether its region is told of it.
  bool banner;
  // A keyed hash; empty for none.
  Bytes passphrase_tag;
  std::int64_t min_level;
  bool for_recipients;

  [[nodiscard]] bool is_lottery() const { return packet_type == "lottery"; }
  [[nodiscard]] std::int64_t claimed_count() const { return packet_count - remaining_count; }
};
BOOST_DESCRIBE_STRUCT(Packet, (),
                      (id, app, secret, sender_user_id, room_id, region_id, packet_type, split, greeting, total_amount,
                       packet_count, forbid_self_claim, created_at, open_at, expires_at, draw_at, transaction_id, state,
                       due_at, remaining_amount, remaining_count, refund_transaction_id, refunded_at, entrant_count,
                       last_ticket, waiting_count, funding, announced, banner, passphrase_tag, min_level,
                       for_recipients))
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

struct Recipient {
  Id packet_id;
  UserId user_id;
};
BOOST_DESCRIBE_STRUCT(Recipient, (), (packet_id, user_id))
inline const store::Table<Recipient> recipients{"packet_recipients", {.key_size = 2, .stage = store::Stage::second}};

// What a count is of. Its subject is a user's id, or a keyed hash of a device's.
enum class Counted : std::int64_t { sends, player, device };

// Wrong guesses at a packet's passphrase. The packet's lock makes the count exact.
struct Guesses {
  Id packet_id;
  Counted counted;
  std::int64_t subject;
  std::int64_t wrong_count;
  Bytes last_guess;
};
BOOST_DESCRIBE_STRUCT(Guesses, (), (packet_id, counted, subject, wrong_count, last_guess))
inline const store::Table<Guesses> guesses{"packet_guesses", {.key_size = 3, .stage = store::Stage::second}};

// Sends or claims on the last day that had any.
struct DayCount {
  AppId app;
  Counted counted;
  std::int64_t subject;
  // Days since 1970, in UTC.
  std::int64_t utc_day;
  std::int64_t total;
};
BOOST_DESCRIBE_STRUCT(DayCount, (), (app, counted, subject, utc_day, total))
inline const store::Table<DayCount> day_counts{"packet_day_counts",
                                               {.key_size = 3, .stage = store::Stage::third, .locked = true}};

// The house packets of one call.
struct Rain {
  AppId app;
  Id id;
  // A v1::Rain.
  Bytes description;
  bool cancelled;
};
BOOST_DESCRIBE_STRUCT(Rain, (), (app, id, description, cancelled))
inline const store::Table<Rain> rains{"packet_rains", {.key_size = 2, .bulky = true}};

}  // namespace laisee::packets
