#pragma once

#include "core/random.h"
#include "core/refusal.h"
#include "laisee/v1/packets.pb.h"
#include "packets/tables.h"

// The packet rules. They are pure: state, time and randomness come in as arguments.
namespace laisee::packets {

inline constexpr Code kDisabled{"RED_PACKET_DISABLED", 409};
inline constexpr Code kInvalidAmountTier{"INVALID_AMOUNT_TIER", 400};
inline constexpr Code kInvalidCountTier{"INVALID_COUNT_TIER", 400};
inline constexpr Code kAmountTooSmall{"RED_PACKET_AMOUNT_TOO_SMALL", 400};
inline constexpr Code kDailyLimitReached{"DAILY_SEND_LIMIT_REACHED", 429};
inline constexpr Code kNotOpen{"RED_PACKET_NOT_OPEN", 409};
inline constexpr Code kExpired{"RED_PACKET_EXPIRED", 409};
inline constexpr Code kAlreadyClaimed{"RED_PACKET_ALREADY_CLAIMED", 409};
inline constexpr Code kSoldOut{"RED_PACKET_SOLD_OUT", 409};
inline constexpr Code kLotteryClosed{"LOTTERY_CLOSED", 409};

// `count` shares of at least 1 that sum to `total`, in an order that favours no place.
std::vector<Coins> split_shares(std::string_view split, Coins total, std::int64_t count, Random& random);

// The lowest tickets win.
Bytes lottery_ticket(std::string_view seed, UserId user);

Status check_shares(Coins total, std::int64_t count);
// The same, and the tiers.
Status check_size(const v1::RedPacketConfig& config, Coins total, std::int64_t count);
// The count after one more; nothing if that would pass the limit.
std::optional<DayCount> one_more(DayCount before, std::int64_t limit, Instant now);

std::unexpected<Refusal> sold_out();
// One that opened as it was sent stays open, even if the clock then steps back.
bool is_waiting(const Packet& packet, Instant now);
Status check_claim(const Packet& packet, UserId user, bool has_claimed, Instant now);
Status check_join(const Packet& packet, UserId user, Instant now);

std::string_view status_of(const Packet& packet, Instant now);

}  // namespace laisee::packets
