#include "api/messages.h"
#include "packets/packet.h"
#include "packets/packets.h"

namespace laisee::packets {
namespace {

template <class Tiers>
void sort_and_merge(Tiers& tiers) {
  std::sort(tiers.begin(), tiers.end());
  tiers.erase(std::unique(tiers.begin(), tiers.end()), tiers.end());
}

Result<v1::GetRedPacketConfigResponse> get_config(const api::Call& call,
                                                  const v1::GetRedPacketConfigRequest& /*request*/,
                                                  store::Reader& reader) {
  v1::GetRedPacketConfigResponse response;
  *response.mutable_config() = config_of(reader, call.app());
  response.set_server_time_ms(epoch_ms(reader.now()));
  return response;
}

// Stubs that know only the first six settings send no mask, and must not clear the others.
v1::UpdateRedPacketConfigRequest with_mask(v1::UpdateRedPacketConfigRequest request) {
  if (request.has_update_mask()) return request;
  for (const api::Field& field : api::shape_of(v1::RedPacketConfig::descriptor()).fields) {
    if (field.descriptor->number() <= v1::RedPacketConfig::kDailySendLimitFieldNumber ||
        v1::RedPacketConfig::GetReflection()->HasField(request.config(), field.descriptor))
      request.mutable_update_mask()->add_paths(field.name());
  }
  return request;
}

struct UpdateConfig : api::Write<v1::UpdateRedPacketConfigRequest, v1::UpdateRedPacketConfigResponse> {
  void want(store::Wants& wants) const { wants.add(configs, {call.app()}); }

  Result<Response> run(store::Txn& txn) {
    Response response;
    v1::RedPacketConfig& config = *response.mutable_config() = config_of(txn, call.app());
    note_before(config);
    const Request masked = with_mask(request);
    LAISEE_TRY(api::apply_update(masked, request.config(), config));
    if (config.expire_seconds() <= config.delayed_open_seconds()) {
      return refuse(
          kInvalidArgument,
          "expire_seconds must be more than 0 and more than delayed_open_seconds, or a packet could expire unopened");
    }
    sort_and_merge(*config.mutable_count_tiers());
    sort_and_merge(*config.mutable_amount_tiers());
    config.set_updated_at_ms(epoch_ms(txn.now()));
    txn.put(configs, {call.app(), api::pack(config), config.daily_claim_limit(), config.daily_device_claim_limit()});
    return response;
  }
};

}  // namespace

void serve_config(api::Registry& registry) {
  registry.read(get_config);
  registry.write<UpdateConfig>();
}

}  // namespace laisee::packets
