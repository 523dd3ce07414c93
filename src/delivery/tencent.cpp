#include <boost/algorithm/string/replace.hpp>
#include <boost/endian/conversion.hpp>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <boost/url/encode.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>
#include <set>

#include "api/json_writer.h"
#include "core/text.h"
#include "delivery/http_client.h"
#include "delivery/signing.h"
#include "packets/packets.h"

namespace laisee::delivery {
namespace {

namespace json = boost::json;
using Kind = Outcome::Kind;

constexpr std::int64_t kSignatureSeconds = 86'400;

Kind classify(std::int64_t code) {
  // Malformed, not allowed, no such group, refused by the app's callback, muted, filtered, too long.
  static const std::set<std::int64_t> final{10004, 60003, 10007, 10010, 10015, 10016, 10017, 80001, 80002};
  // The app id, account or key is wrong.
  static const std::set<std::int64_t> bad_setup{60004, 60005, 60006, 60010, 60012, 60016, 60020,
                                                60021, 70003, 70009, 70013, 70014, 70020};
  if (final.contains(code)) return Kind::rejected;
  return bad_setup.contains(code) ? Kind::pause : Kind::retry;
}

// Failures come as HTTP 200, and a message dropped for its rate even comes as "OK".
Outcome judge(const Reply& reply) {
  if (reply.status != 200) return {Kind::retry, reply.status == 0 ? reply.error : fmt::format("HTTP {}", reply.status)};
  json::error_code error;
  const json::value parsed = json::parse(reply.body, error);
  const json::value* code = parsed.find_pointer("/ErrorCode", error);
  if (code == nullptr || !code->is_int64()) return {Kind::retry, "the answer is not Tencent IM's JSON"};
  const auto text = [&](std::string_view pointer) {
    const json::value* found = parsed.find_pointer(pointer, error);
    return found != nullptr && found->is_string() ? excerpt(found->get_string(), 200) : "";
  };
  const std::int64_t number = code->get_int64();
  if (number != 0)
    return {classify(number), fmt::format("error {}: {}", number, text("/ErrorInfo")),
            std::chrono::seconds{number == 70050 ? 60 : 0}};
  if (const std::string dropped = text("/MsgDropReason"); !dropped.empty()) return {Kind::retry, "dropped: " + dropped};
  return {};
}

class Tencent final : public Sender {
 public:
  explicit Tencent(const Target& target) : target_(target), client_(target) {}

  std::vector<Outcome> send(std::span<const v1::Event> events) override {
    std::vector<Outcome> outcomes;
    for (const v1::Event& event : events) outcomes.push_back(send_one(event));
    return outcomes;
  }

 private:
  Outcome send_one(const v1::Event& event) {
    const std::string group = group_of(event.region_id());
    if (group.empty()) return {Kind::rejected, fmt::format("region {} has no group", event.region_id())};
    const auto ended = [&](store::Reader& reader) {
      return packets::has_ended(reader, target_.app, event.packet_id());
    };
    if (event.has_packet_id() && target_.store.read(ended)) return {};

    // Tencent drops a repeat that has the same Random and content, so both follow from the event.
    const std::uint32_t random =
        boost::endian::load_little_u32(reinterpret_cast<const unsigned char*>(sha256(event.event_id()).data()));
    const json::object content{{"Data", api::to_json(broadcast_of(event.event_type(), event))}};
    const json::object body{
        {"GroupId", group},
        {"Random", random},
        {"MsgPriority", "High"},
        {"MsgBody", json::array(1, json::object{{"MsgType", "TIMCustomElem"}, {"MsgContent", content}})}};
    return judge(client_.post({{signed_url(), {}, json::serialize(body)}}).front());
  }

  [[nodiscard]] std::string group_of(std::int64_t region) const {
    const auto& table = target_.settings.region_groups();
    if (const auto found = std::ranges::find(table, region, &v1::RegionGroup::region_id); found != table.end())
      return found->group_id();
    return region == 0
               ? ""
               : boost::replace_all_copy(target_.settings.group_pattern(), "{region_id}", std::to_string(region));
  }

  [[nodiscard]] std::string signed_url() const {
    const v1::Destination& settings = target_.settings;
    const std::string signature = tencent_user_sig(settings.sdk_app_id(), target_.secret, settings.identifier(),
                                                   epoch_ms(target_.store.now()) / 1000, kSignatureSeconds);
    return fmt::format(
        "{}/v4/group_open_http_svc/send_group_msg?sdkappid={}&identifier={}&usersig={}&random={}&contenttype=json",
        settings.url().substr(0, settings.url().find_last_not_of('/') + 1), settings.sdk_app_id(),
        boost::urls::encode(settings.identifier(), boost::urls::unreserved_chars), signature,
        static_cast<std::uint32_t>(system_random()()));
  }

  const Target& target_;
  HttpClient client_;
};

}  // namespace

std::unique_ptr<Sender> tencent_sender(const Target& target) { return std::make_unique<Tencent>(target); }

}  // namespace laisee::delivery
