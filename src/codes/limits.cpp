#include "api/messages.h"
#include "codes/operations.h"
#include "core/address.h"

namespace laisee::codes {
namespace {

using Item = Limiter::Item;

Result<v1::CodeConfigResponse> get_config(const api::Call& call, const v1::GetCodeConfigRequest& /*request*/,
                                          store::Reader& reader) {
  v1::CodeConfigResponse response;
  *response.mutable_config() = config_of(code_app_of(reader, call.app()));
  return response;
}

struct UpdateConfig : api::Write<v1::UpdateCodeConfigRequest, v1::CodeConfigResponse> {
  void want(store::Wants& wants) const { wants.add(code_apps, {call.app()}); }

  Result<Response> run(store::Txn& txn) {
    CodeApp state = code_app_of(txn, call.app());
    Response response;
    v1::CodeConfig& config = *response.mutable_config() = config_of(state);
    note_before(config);
    LAISEE_TRY(api::apply_update(request, request.config(), config));
    if (config.window_seconds() == 0) return refuse(kInvalidArgument, "window_seconds must be at least 1");
    state.config = api::pack(config);
    txn.put(code_apps, std::move(state));
    return response;
  }
};

v1::Block describe(const Block& block) {
  v1::Block described;
  described.set_kind(block.kind);
  described.set_subject(block.subject);
  described.set_reason(block.reason);
  described.set_until_ms(block.ends_at >= kForever ? 0 : epoch_ms(block.ends_at));
  described.set_created_at_ms(epoch_ms(block.created_at));
  return described;
}

// The subject as the limiter spells it.
Result<std::string> subject_of(const v1::Block& block) {
  if (block.kind() == "device") return block.subject();
  if (block.kind() == "account") {
    if (const auto user = parse_integer(block.subject()); user > 0) return std::to_string(*user);
    return refuse(kInvalidArgument, "an account's subject is its user id");
  }
  if (std::string address = address_subject(block.subject()); !address.empty()) return address;
  return refuse(kInvalidArgument,
                "an address's subject is a public IP address: a private one is probably your own proxy");
}

template <class Request, Item::Kind Kind>
struct ChangeBlock : api::Write<Request, v1::BlockResponse> {
  std::shared_ptr<Limiter> limiter;
  const v1::Block& given = this->request.block();
  Result<std::string> subject = subject_of(given);
  v1::LimiterNews told{};

  [[nodiscard]] Status prepare() const { return subject ? Status{} : std::unexpected(subject.error()); }

  void want(store::Wants& wants) const { wants.add(blocks, {this->call.app(), given.kind(), *subject}); }

  // Lifting needs no row, because a block that the limits have just made may not have one yet.
  Result<v1::BlockResponse> run(store::Txn& txn) {
    const AppId app = this->call.app();
    if (const Block* stored = txn.find(blocks, {app, given.kind(), *subject})) this->note_before(describe(*stored));
    const Instant until = given.until_ms() == 0 ? kForever : std::min(kForever, from_epoch_ms(given.until_ms()));
    const Block block{app, given.kind(), *subject, given.reason(), Kind == Item::BLOCK ? until : txn.now(), txn.now()};
    if (Kind == Item::BLOCK && until <= txn.now())
      return refuse(kInvalidArgument, "until_ms must be in the future, or 0 for no end");
    txn.put(blocks, block);

    told.Clear();
    Item& item = *told.add_items();
    item.set_kind(Kind);
    item.set_app(raw(app));
    v1::BlockResponse response;
    *item.mutable_block() = *response.mutable_block() = describe(block);
    txn.insert(news, {txn.new_id(), limiter->node, api::pack(told)});
    return response;
  }

  void finished(const Status& outcome) const {
    if (outcome) limiter->hear(told.items(0));
  }
};

Result<v1::ListBlocksResponse> list_blocks(const api::Call& call, const v1::ListBlocksRequest& request,
                                           store::Reader& reader) {
  store::Sql where("WHERE app = ? AND ends_at > ?", {call.app(), reader.now()});
  where.filter("kind = ?", request.kind()).filter("subject = ?", request.subject());
  v1::ListBlocksResponse response;
  for (const Block& block :
       api::Page(request.paging())
           .select(reader, blocks, where, "created_at DESC, kind, subject", *response.mutable_paging())) {
    *response.add_items() = describe(block);
  }
  return response;
}

}  // namespace

void serve_limits(api::Registry& registry, const std::shared_ptr<Limiter>& limiter) {
  registry.read(get_config);
  registry.write<UpdateConfig>();
  registry.read(list_blocks);
  registry.write<ChangeBlock<v1::AddBlockRequest, Item::BLOCK>>(limiter);
  registry.write<ChangeBlock<v1::RemoveBlockRequest, Item::UNBLOCK>>(limiter);
}

}  // namespace laisee::codes
