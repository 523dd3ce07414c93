#include "laisee/v1/packets.pb.h"
#include "world.h"

namespace laisee::test {
namespace {

using namespace std::chrono_literals;

class PacketClock : public World {
 protected:
  PacketClock() {
    admin().must("UpdateRedPacketConfig",
                 R"({"enabled":true,"custom_max_amount":100000,"custom_max_count":2000,"expire_seconds":60,
        "lottery_seconds":30,"daily_send_limit":1,"default_region_id":1})");
    admin().must("Credit", R"({"command_id":"fund","user_id":1,"asset":"COIN","amount":100000})");
  }

  static std::string request(std::string_view type, int count) {
    return fmt::format(
        R"({{"command_id":"{}","room_id":"r","packet_type":"{}","split":"equal","total_amount":{},"packet_count":{}}})",
        api::new_request_id(), type, 10 * count, count);
  }

  // Returns the request that claims or joins it.
  std::string send(std::string_view type, int count) {
    return fmt::format(
        R"({{"command_id":"new","packet_id":"{}"}})",
        player(1).must<v1::SendPacketResponse>("SendPacket", request(type, count))->packet().packet_id());
  }
};

TEST_P(PacketClock, TheDailyLimitTurnsAtMidnightUtcAndNotBack) {
  set_time(at("2027-01-02T23:59:59.999Z"));
  EXPECT_EQ(code_of(player(1), "SendPacket", request("normal", 1)), "OK");
  EXPECT_EQ(code_of(player(1), "SendPacket", request("normal", 1)), "DAILY_SEND_LIMIT_REACHED");
  set_time(at("2027-01-03T00:00:00Z"));
  EXPECT_EQ(code_of(player(1), "SendPacket", request("normal", 1)), "OK");
  set_time(at("2027-01-02T23:59:59.999Z"));
  EXPECT_EQ(code_of(player(1), "SendPacket", request("normal", 1)), "DAILY_SEND_LIMIT_REACHED");
}

TEST_P(PacketClock, APacketExpiresToTheMillisecondAndNoClockReopensIt) {
  const Instant sent = node->store.now();
  const std::string claim = send("normal", 3);
  set_time(sent + 60s - 1ms);
  run_job("settle_packets");
  EXPECT_EQ(code_of(player(2), "ClaimPacket", claim), "OK");
  set_time(sent + 60s);
  EXPECT_EQ(code_of(player(3), "ClaimPacket", claim), "RED_PACKET_EXPIRED");
  run_job("settle_packets");
  set_time(sent);
  EXPECT_EQ(code_of(player(3), "ClaimPacket", claim), "RED_PACKET_EXPIRED");
  EXPECT_EQ(balance(1), 100'000 - 10);
}

TEST_P(PacketClock, ALateDrawResumesAfterARestartAndRefundsOnlyWhatNobodyWon) {
  const std::string join = send("lottery", 600);
  std::vector<std::jthread> threads;
  threads.reserve(10);
  for (int first = 2; first < 552; first += 55) {
    threads.emplace_back([&, first] {
      for (int user = first; user < first + 55; ++user) EXPECT_EQ(code_of(player(user), "JoinLottery", join), "OK");
    });
  }
  threads.clear();
  set_time(node->store.now() + 48h);
  const auto settling = std::ranges::find(node->jobs, "settle_packets", &store::Job::name);
  ASSERT_TRUE(settling->advance() && settling->advance());
  ASSERT_GT(count("claims"), 0);
  ASSERT_LT(count("claims"), 550);
  restart();
  run_job("settle_packets");
  EXPECT_EQ(count("claims"), 550);
  EXPECT_EQ(balance(1), 100'000 - 5500);
}

ON_EACH_DATABASE(PacketClock);

}  // namespace
}  // namespace laisee::test
