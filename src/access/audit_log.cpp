#include "access/audit_log.h"

#include "access/tables.h"
#include "api/messages.h"
#include "laisee/v1/access.pb.h"

namespace laisee::access {
namespace {

void record_change(store::Txn& txn, const api::Call& call, const std::string& before, const api::pb::Message& after) {
  txn.insert(audit_log, {txn.new_id(), call.app(), call.caller.principal->actor, call.request_id,
                         call.operation.method->name(), api::to_json(*call.request, api::Secrets::hidden), before,
                         api::to_json(after, api::Secrets::hidden), txn.now()});
}

Result<v1::ListAuditLogResponse> list_audit_log(const api::Call& call, const v1::ListAuditLogRequest& request,
                                                store::Reader& reader) {
  store::Sql where("WHERE app = ?", {call.app()});
  where.filter("actor = ?", request.actor())
      .filter("operation = ?", request.operation())
      .filter("request_id = ?", request.request_id());
  where.filter("created_at >= ?", request.created_start_ms()).filter("created_at < ?", request.created_end_ms());
  v1::ListAuditLogResponse response;
  for (const AuditRecord& record :
       api::Page(request.paging()).select(reader, audit_log, where, "id DESC", *response.mutable_paging())) {
    v1::AuditRecord& item = *response.add_items();
    item.set_record_id(format_id("log_", record.id));
    item.set_actor(record.actor);
    item.set_request_id(record.request_id);
    item.set_operation(record.operation);
    item.set_request(record.request);
    item.set_before(record.state_before);
    item.set_after(record.state_after);
    item.set_created_at_ms(epoch_ms(record.created_at));
  }
  return response;
}

}  // namespace

void serve_audit_log(api::Registry& registry) {
  registry.record_change = record_change;
  registry.read(list_audit_log);
}

}  // namespace laisee::access
