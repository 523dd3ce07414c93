#include "cli/demo.h"

#include <boost/json/serialize.hpp>

#include "access/tables.h"
#include "cli/local_client.h"
#include "cli/pages.h"
#include "laisee/v1/packets.pb.h"

namespace laisee::cli {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view kRoom = "100001";
constexpr std::int64_t kRegion = 86;
constexpr std::int64_t kStar = 1;
constexpr std::string_view kGiftCode = "NEWYEAR88";
constexpr std::string_view kOperator = "demo";
constexpr std::int64_t kFirstViewer = 1001;
constexpr std::int64_t kViewers = 40;
constexpr std::int64_t kFirstVisitor = 10'001;

std::string new_command() { return fmt::format(R"("command_id":"{}")", api::new_request_id()); }

void add_player(const LocalClient& admin, std::int64_t user, Coins coins) {
  admin.must("Credit", fmt::format(R"({{{},"user_id":{},"asset":"COIN","amount":{},"label":"recharge"}})",
                                   new_command(), user, coins));
  admin.must("InitUserTasks", fmt::format(R"({{"user_id":{},"star_id":{}}})", user, kStar));
}

void add_samples(const LocalClient& admin, const std::string& password) {
  admin.must("CreateOperator",
             fmt::format(R"({{"name":"{}","role":"owner","every_app":true,"password":"{}"}})", kOperator, password));
  admin.must("UpdateRedPacketConfig",
             R"({"enabled":true,"count_tiers":[5,10,20],"amount_tiers":[100,500,1000],"delayed_open_seconds":5,
      "expire_seconds":60,"lottery_seconds":10,"daily_send_limit":1000,"show_all_amounts":true})");
  admin.must("PutRoom", fmt::format(R"({{"room_id":"{}","region_id":{}}})", kRoom, kRegion));
  admin.must("CreateBatch",
             fmt::format(R"({{{},"name":"New Year 新年礼包","scheme":"shared","code":"{}","max_redemptions":10000,
      "rewards":[{{"asset":"COIN","amount":88}}]}})",
                         new_command(), kGiftCode));
  admin.must(
      "CreateBatch",
      fmt::format(
          R"({{{},"name":"Streamers 主播专属","scheme":"random","count":1000,"rewards":[{{"asset":"COIN","amount":200}}]}})",
          new_command()));
  admin.must(
      "CreateDefinition",
      R"({"task_key":"daily_login","task_type":"daily","name":"Sign in 每日登录","crystal_reward":20,"exp_reward":20})");
  admin.must("CreateDefinition",
             R"({"task_key":"watch_live","task_type":"daily","name":"Watch a stream 观看直播","crystal_reward":10})");
  admin.must("CreateDefinition",
             R"({"task_key":"send_packet","task_type":"daily","name":"Send a packet 发一个红包","crystal_reward":50})");
  admin.must(
      "CreateStage",
      R"({"stage":1,"name":"First steps 入门引导","required_task_keys":["square_home","profile_edit"],"crystal_reward":100})");
  for (std::int64_t user = kFirstViewer; user < kFirstViewer + kViewers; ++user) {
    add_player(admin, user, 100'000);
    const LocalClient viewer = admin.as_player({.user = UserId{user}, .star = kStar});
    if (user % 4 != 0) viewer.must("ReportEvent", R"({"event_type":"daily_login","star_id":1})");
    if (user % 2 != 0) viewer.must("ClaimAllTasks", R"({"star_id":1})");
    if (user % 5 == 0) viewer.must("RedeemCode", fmt::format(R"({{{},"code":"{}"}})", new_command(), kGiftCode));
  }
}

// The audience is slow enough for a person to beat. Its refusals, such as coming too late, are part of the show.
void play_audience(const LocalClient& admin, Steady::time_point& next_packet_at) {
  Random& random = system_random();
  const LocalClient viewer = admin.as_player({.user = UserId{kFirstViewer + random.between(0, kViewers - 1)}});
  if (Steady::now() >= next_packet_at) {
    next_packet_at = Steady::now() + 15s;
    std::ignore = viewer.call(
        "SendPacket",
        fmt::format(
            R"({{{},"room_id":"{}","packet_type":"normal","total_amount":500,"packet_count":20,"greeting":"恭喜发财"}})",
            new_command(), kRoom));
  }
  const auto open =
      viewer.must<v1::PacketList>("ListRoomPackets", fmt::format(R"({{"room_id":"{}","status":"active"}})", kRoom));
  for (const v1::Packet& packet : open->packets()) {
    if (open->server_time_ms() < packet.open_at_ms() + 1500) continue;
    std::ignore = viewer.call(packet.packet_type() == "lottery" ? "JoinLottery" : "ClaimPacket",
                              fmt::format(R"({{{},"packet_id":"{}"}})", new_command(), packet.packet_id()));
  }
}

}  // namespace

std::string stage_demo(Node& node, api::HttpFront& front, const std::string& url) {
  const LocalClient admin(node.registry, access::kFirstApp);
  const std::string password = new_secret().substr(0, 16);
  add_samples(admin, password);
  node.jobs.push_back({"demo_audience",
                       [admin, next_packet_at = Steady::now()]() mutable {
                         play_audience(admin, next_packet_at);
                         return false;
                       },
                       500ms});

  // It holds up the connection's thread for two commits, which a demo can afford.
  front.mount("/demo/session", [admin, password, next = std::make_shared<std::atomic<std::int64_t>>(kFirstVisitor)](
                                   const api::ExchangePtr& exchange) {
    const std::int64_t user = (*next)++;
    add_player(admin, user, 10'000);
    const auto issued = admin.must<v1::IssueTokenResponse>(
        "IssueToken",
        fmt::format(R"({{"user_id":{},"star_id":{},"region_id":{},"ttl_seconds":86400}})", user, kStar, kRegion));
    const boost::json::object session{{"token", issued->token()}, {"user_id", user},     {"room_id", kRoom},
                                      {"region_id", kRegion},     {"star_id", kStar},    {"gift_code", kGiftCode},
                                      {"operator", kOperator},    {"password", password}};
    exchange->respond([body = boost::json::serialize(session)] {
      return api::HttpResponse{.headers = "Cache-Control: no-store\r\n", .body = body};
    });
  });
  serve_pages(front, "demo");
  return fmt::format(
      "The live room: {0}/demo/\nThe console:   {0}/admin/ (name {1}, password {2})\nAll of it is thrown away when you "
      "stop it.\n",
      url, kOperator, password);
}

}  // namespace laisee::cli
