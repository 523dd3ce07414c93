#include <numeric>
#include <ranges>

#include "core/crypto.h"
#include "packets/rules.h"
#include "properties.h"

namespace laisee::packets {
namespace {

class Split : public testing::TestWithParam<std::string> {
 protected:
  static bool is_exact(Coins total, std::int64_t count, std::uint64_t seed) {
    Random random(seed);
    const std::vector<Coins> shares = split_shares(GetParam(), total, count, random);
    return std::ssize(shares) == count && std::ranges::min(shares) >= 1 &&
           std::reduce(shares.begin(), shares.end()) == total;
  }
};

TEST_P(Split, SharesAreAtLeastOneAndSumExactly) {
  test::check_property([](std::uint64_t seed) {
    const auto count = *rc::gen::inRange<std::int64_t>(1, 500);
    const auto spare =
        *rc::gen::oneOf(rc::gen::inRange<Coins>(0, 10), rc::gen::inRange<Coins>(0, kMaxAmount - count + 1));
    RC_ASSERT(is_exact(count + spare, count, seed));
  });
}

TEST_P(Split, HoldsAtTheExtremes) {
  for (const auto& [total, count] : {std::pair<Coins, std::int64_t>{1, 1},
                                     {40, 40},
                                     {kMaxAmount, 1},
                                     {100'000, 100'000},
                                     {100'001, 100'000},
                                     {kMaxAmount, 100'000}}) {
    EXPECT_TRUE(is_exact(total, count, 7)) << total << " in " << count;
  }
}

TEST_P(Split, NoPlaceInTheQueueIsLuckier) {
  constexpr int kPackets = 20'000;
  constexpr Coins kTotal = 103;
  Random random(11);
  std::array<double, 10> sums{};
  std::array<double, 10> squares{};
  for (int packet = 0; packet < kPackets; ++packet) {
    const std::vector<Coins> shares = split_shares(GetParam(), kTotal, sums.size(), random);
    for (std::size_t place = 0; place < sums.size(); ++place) {
      sums[place] += static_cast<double>(shares[place]);
      squares[place] += static_cast<double>(shares[place] * shares[place]);
    }
  }
  // An unshuffled lucky split has equal means, but a wider spread at the end of the queue.
  const double variance = std::reduce(squares.begin(), squares.end()) / (kPackets * 10.0) - 10.3 * 10.3;
  for (std::size_t place = 0; place < sums.size(); ++place) {
    const double mean = sums[place] / kPackets;
    EXPECT_NEAR(mean, 10.3, 4 * std::sqrt(variance / kPackets)) << "place " << place;
    EXPECT_NEAR(squares[place] / kPackets - mean * mean, variance, 0.08 * variance) << "place " << place;
  }
}

INSTANTIATE_TEST_SUITE_P(, Split, testing::Values("lucky", "equal", "random"),
                         [](const auto& split) { return split.param; });

TEST(Splits, EqualSharesDifferByOneAtMost) {
  Random random(1);
  const std::vector<Coins> shares = split_shares("equal", 100, 40, random);
  EXPECT_EQ(std::ranges::count(shares, 3), 20);
  EXPECT_EQ(std::ranges::count(shares, 2), 20);
}

TEST(Splits, RandomSpreadsWiderThanLucky) {
  const auto largest = [](std::string_view split) {
    Random random(3);
    return std::ranges::max(split_shares(split, 1'000'000, 1000, random));
  };
  EXPECT_GT(largest("random"), 5000);
  EXPECT_LT(largest("lucky"), 4000);
}

TEST(Lottery, FavoursNoEntrant) {
  constexpr int kDraws = 5000;
  constexpr int kWinners = 2;
  const std::array<std::int64_t, 8> users{1, 2, 3, 10, 11, 9007199254740992, 9007199254740993, INT64_MAX};
  Random random(5);
  std::map<std::int64_t, int> wins;
  for (int draw = 0; draw < kDraws; ++draw) {
    const std::string seed = to_hex(random.bytes(32));
    std::map<std::string, std::int64_t> by_ticket;
    for (const std::int64_t user : users) by_ticket[lottery_ticket(seed, UserId{user})] = user;
    for (const auto& [ticket, user] : by_ticket | std::views::take(kWinners)) ++wins[user];
  }
  for (const std::int64_t user : users)
    EXPECT_NEAR(wins[user], kDraws * 0.25, 4 * std::sqrt(kDraws * 0.25 * 0.75)) << "user " << user;
}

TEST(Claims, AreRefusedInOrder) {
  const Instant now = from_epoch_ms(1000);
  Packet packet{.sender_user_id = UserId{1},
                .packet_type = "delayed",
                .packet_count = 1,
                .forbid_self_claim = true,
                .open_at = now + Millis{1},
                .expires_at = now};
  const auto refusal = [&](bool has_claimed) {
    return check_claim(packet, UserId{1}, has_claimed, now).error().code.name;
  };
  EXPECT_EQ(refusal(true), "RED_PACKET_ALREADY_CLAIMED");
  EXPECT_EQ(refusal(false), "RED_PACKET_SOLD_OUT");
  packet.remaining_count = 1;
  EXPECT_EQ(refusal(false), "RED_PACKET_EXPIRED");
  packet.expires_at = now + Millis{1};
  EXPECT_EQ(refusal(false), "RED_PACKET_NOT_OPEN");
  packet.open_at = now;
  EXPECT_EQ(refusal(false), "FORBIDDEN");
  EXPECT_TRUE(check_claim(packet, UserId{2}, false, now));
}

}  // namespace
}  // namespace laisee::packets
