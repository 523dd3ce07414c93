#include "cli/overview.h"

#include "cli/product.h"
#include "codes/codes.h"
#include "core/text.h"
#include "delivery/delivery.h"
#include "laisee/v1/overview.pb.h"
#include "packets/packets.h"
#include "tasks/tasks.h"
#include "wallet/payouts.h"
#include "wallet/wallet.h"

namespace laisee::cli {
namespace {

constexpr int kFindingsKeptMax = 100;

struct LastAudit {
  std::int64_t id;
  // A v1::AuditRun.
  Bytes run;
};
BOOST_DESCRIBE_STRUCT(LastAudit, (), (id, run))
const store::Table<LastAudit> last_audit{"last_audit", {}};

v1::AuditRun last_run(store::RowSource& source) {
  const LastAudit* row = source.find(last_audit, {1});
  return row != nullptr ? api::unpack<v1::AuditRun>(row->run) : v1::AuditRun{};
}

void want_last_run(store::Wants& wants) { wants.add(last_audit, {1}); }

Result<v1::GetOverviewResponse> get_overview(const api::Call& call, const v1::GetOverviewRequest& request,
                                             store::Reader& reader) {
  const AppId app = call.app();
  const Instant since = request.since_ms() > 0 ? std::min(from_epoch_ms(request.since_ms()), reader.now())
                                               : std::chrono::floor<std::chrono::days>(reader.now());
  v1::GetOverviewResponse response;
  for (const wallet::AssetTotals& totals : wallet::asset_totals(reader, app)) {
    v1::AssetTotal& asset = *response.add_assets();
    asset.set_asset(totals.asset);
    asset.set_paid_out(totals.paid_out);
    asset.set_issued(wallet::saturate(totals.issued));
    asset.set_retired(wallet::saturate(totals.retired));
    asset.set_held(wallet::saturate(totals.held));
    asset.set_in_packets(wallet::saturate(std::max<wallet::Total>(0, totals.issued - totals.retired - totals.held)));
  }
  const packets::Activity packets = packets::activity(reader, app, since);
  response.set_packets_sent(packets.sent);
  response.set_packets_claimed(packets.claimed);
  response.set_codes_redeemed(codes::count_redemptions(reader, app, since));
  response.set_tasks_claimed(tasks::count_payments(reader, app, since));
  response.set_failed_deliveries(delivery::count_failures(reader, app));
  response.set_stuck_payouts(
      reader.number(store::Sql("SELECT COUNT(*) FROM (").add(wallet::stuck_payouts(app)).add(") stuck", {})));
  if (v1::AuditRun run = last_run(reader); !run.status().empty()) {
    if (call.caller.principal->only_app) run.clear_findings();
    *response.mutable_last_audit() = std::move(run);
  }
  return response;
}

struct StartAudit : api::Write<v1::StartAuditRequest, v1::StartAuditResponse> {
  static void want(store::Wants& wants) { want_last_run(wants); }

  static Result<Response> run(store::Txn& txn) {
    Response response;
    v1::AuditRun& started = *response.mutable_audit() = last_run(txn);
    if (started.status() == "running") return response;
    started.Clear();
    started.set_status("running");
    started.set_started_at_ms(epoch_ms(txn.now()));
    txn.put(last_audit, {1, api::pack(started)});
    return response;
  }
};

bool run_audit_if_asked(store::Store& store) {
  v1::AuditRun run = store.read([](store::Reader& reader) {
    v1::AuditRun result = last_run(reader);
    if (result.status() != "running") return v1::AuditRun{};
    store::Findings findings([&](const std::string& finding) {
      if (result.findings_size() < kFindingsKeptMax) result.add_findings(excerpt(finding, 500));
    });
    audit_books(reader, findings);
    result.set_finding_count(findings.count());
    result.set_status(findings.count() == 0 ? "passed" : "failed");
    return result;
  });
  if (run.status().empty()) return false;
  store.perform({want_last_run, [&](store::Txn& txn) -> Status {
                   run.set_finished_at_ms(epoch_ms(txn.now()));
                   if (last_run(txn).started_at_ms() == run.started_at_ms()) txn.put(last_audit, {1, api::pack(run)});
                   return {};
                 }});
  return false;
}

}  // namespace

store::Tables overview_tables() { return {&last_audit}; }

void serve_overview(api::Registry& registry) {
  registry.read(get_overview);
  registry.write<StartAudit>();
}

// The node that was asked runs it at once. The others step in only if it is still to do a minute later.
store::Job audit_job(store::Store& store) {
  return {"audit", [&store] { return run_audit_if_asked(store); }, std::chrono::minutes{1}, {&last_audit}};
}

}  // namespace laisee::cli
