#include "packets/rules.h"

#include <algorithm>
#include <numeric>

#include "core/crypto.h"
#include "core/ensure.h"
#include "core/zones.h"

namespace laisee::packets {
namespace {

void split_equally(std::vector<Coins>& shares, Coins total) {
  const std::int64_t count = std::ssize(shares);
  for (std::int64_t i = 0; i < count; ++i) shares[i] = total / count + (i < total % count ? 1 : 0);
}

// Only spare coins are drawn, so early luck never leaves a later share with nothing.
void split_by_luck(std::vector<Coins>& shares, Coins total, Random& random) {
  Coins spare = total - std::ssize(shares);
  for (std::int64_t left = std::ssize(shares); left > 0; --left) {
    const Coins bonus = left == 1 ? spare : random.between(0, std::min(spare, (2 * spare + left) / left));
    shares[left - 1] = 1 + bonus;
    spare -= bonus;
  }
}

// The gaps between random cuts are random weights that need no rounding.
void split_by_cuts(std::vector<Coins>& shares, Coins total, Random& random) {
  const Coins spare = total - std::ssize(shares);
  for (Coins& cut : shares) cut = random.between(0, spare);
  shares.back() = spare;
  std::ranges::sort(shares);
  std::adjacent_difference(shares.begin(), shares.end(), shares.begin());
  for (Coins& share : shares) ++share;
}

Status check_not_own(const Packet& packet, UserId user) {
  if (packet.forbid_self_claim && packet.sender_user_id == user)
    return refuse(kForbidden, "the sender cannot win from this packet");
  return {};
}

}  // namespace

std::vector<Coins> split_shares(std::string_view split, Coins total, std::int64_t count, Random& random) {
  ensure(count >= 1 && total >= count && total <= kMaxAmount, "a packet has a coin for each share");
  std::vector<Coins> shares(count);
  if (split == "equal") {
    split_equally(shares, total);
  } else if (split == "random") {
    split_by_cuts(shares, total, random);
  } else {
    split_by_luck(shares, total, random);
  }
  std::ranges::shuffle(shares, random);
  ensure(std::ranges::min(shares) >= 1 && std::reduce(shares.begin(), shares.end()) == total,
         "shares sum to the total");
  return shares;
}

Bytes lottery_ticket(std::string_view seed, UserId user) { return sha256(fmt::format("{}:{}", seed, raw(user))); }

Status check_size(const v1::RedPacketConfig& config, Coins total, std::int64_t count) {
  if (total > config.custom_max_amount() && std::ranges::count(config.amount_tiers(), total) == 0) {
    return refuse(kInvalidAmountTier,
                  "total_amount must be one of the config's amount_tiers [{}], or at most its custom_max_amount ({})",
                  fmt::join(config.amount_tiers(), ", "), config.custom_max_amount());
  }
  if (count > config.custom_max_count() && std::ranges::count(config.count_tiers(), count) == 0) {
    return refuse(kInvalidCountTier,
                  "packet_count must be one of the config's count_tiers [{}], or at most its custom_max_count ({})",
                  fmt::join(config.count_tiers(), ", "), config.custom_max_count());
  }
  return check_shares(total, count);
}

Status check_shares(Coins total, std::int64_t count) {
  if (total < count)
    return refuse(kAmountTooSmall, "total_amount must be at least packet_count, so that each share has a coin");
  return {};
}

std::optional<DayCount> one_more(DayCount before, std::int64_t limit, Instant now) {
  // A clock that steps back does not bring yesterday's allowance with it.
  if (const std::int64_t today = day_number(now); today > before.utc_day)
    before = {before.app, before.counted, before.subject, today, 0};
  return ++before.total <= limit ? std::optional{before} : std::nullopt;
}

std::unexpected<Refusal> sold_out() { return std::unexpected(Refusal{kSoldOut, "every share has been claimed"}); }

bool is_waiting(const Packet& packet, Instant now) {
  return now < packet.open_at && packet.open_at > packet.created_at;
}

Status check_claim(const Packet& packet, UserId user, bool has_claimed, Instant now) {
  if (packet.is_lottery()) return refuse(kInvalidArgument, "this packet is a lottery: join it instead");
  if (has_claimed)
    return refuse(kAlreadyClaimed, "this player has a share of this packet already: the detail shows it");
  if (packet.remaining_count == 0) return sold_out();
  if (packet.state != State::open || now >= packet.expires_at) return refuse(kExpired, "the packet has expired");
  if (is_waiting(packet, now)) {
    return refuse(kNotOpen, "the packet opens at {}", epoch_ms(packet.open_at));
  }
  return check_not_own(packet, user);
}

Status check_join(const Packet& packet, UserId user, Instant now) {
  if (packet.state != State::open || now >= packet.draw_at) return refuse(kLotteryClosed, "the lottery has closed");
  return check_not_own(packet, user);
}

std::string_view status_of(const Packet& packet, Instant now) {
  if (packet.state == State::finished) return "finished";
  if (packet.state == State::refunded) return "refunded";
  if (packet.state == State::refunding || now >= packet.expires_at) return "expired";
  return is_waiting(packet, now) ? "waiting_open" : "active";
}

}  // namespace laisee::packets
