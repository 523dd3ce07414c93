#include "codes/codes.h"

#include "access/access.h"
#include "codes/operations.h"

namespace laisee::codes {
namespace {

using namespace std::chrono_literals;

constexpr int kBatchesAtOnce = 8;

std::vector<store::Step> next_steps(store::Reader& reader) {
  std::vector<store::Step> steps;
  for (const Batch& batch : reader.select(batches, {"WHERE busy = 1 LIMIT ?", {kBatchesAtOnce}})) {
    const v1::BatchWork work = work_of(batch);
    if (work.has_rollback()) {
      steps.push_back(rollback_step(reader, batch));
    } else if (batch.scheme == "imported") {
      steps.push_back(import_step(reader, batch));
    } else {
      steps.push_back(generation_step(reader.keys(), batch, system_random()));
    }
  }
  for (const Batch& batch :
       reader.select(batches, {"WHERE archive_at > 0 AND archive_at <= ? LIMIT 1", {reader.now()}})) {
    steps.push_back(archive_step(reader, batch));
  }
  return steps;
}

}  // namespace

store::Tables tables() {
  return {&code_apps,   &listed_codes, &batches, &code_runs, &staged_runs, &marks,
          &redemptions, &tallies,      &blocks,  &news,      &erasures};
}

store::Jobs serve(api::Registry& registry) {
  const auto limiter = std::make_shared<Limiter>();
  serve_batches(registry);
  serve_single_codes(registry);
  serve_redeeming(registry, limiter);
  serve_limits(registry, limiter);
  serve_imports(registry);
  serve_exports(registry);
  serve_rollbacks(registry);
  serve_reports(registry);
  store::Store& store = registry.store();

  return {limiter_job(store, limiter),
          {"work_on_batches", store::taking_steps(store, next_steps), 500ms, {&batches}, 20ms},
          forgetting_job(store)};
}

void audit(wallet::Books& books) {
  wallet::audit_caused(
      books, {"redemption of batch", kRedeemType,
              "SELECT app, batch_id AS source_id, user_id, id AS transaction_id, amount FROM redemptions", "gcb_"});
  wallet::audit_caused(
      books, {"rollback of batch", kRollbackType,
              "SELECT app, batch_id AS source_id, user_id, rollback_transaction_id AS transaction_id, -taken AS amount "
              "FROM redemptions WHERE rollback_transaction_id <> 0",
              "gcb_"});
  const auto report = [&books](std::string_view problem) {
    return [&books, problem](store::Values row) {
      books.findings.add("batch {}: {}", batch_text(row[0].as<Id>()), problem);
    };
  };
  books.reader.each({"SELECT b.id FROM code_batches b WHERE b.redeemed_count <> (SELECT COUNT(*) FROM redemptions r "
                     "WHERE r.batch_id = b.id)"},
                    report("its count of redemptions is wrong"));
  books.reader.each(
      {"SELECT DISTINCT b.id FROM code_batches b JOIN redemptions r ON r.batch_id = b.id "
       "LEFT JOIN code_marks m ON m.batch_id = r.batch_id AND m.number = r.number AND m.redemption_id = r.id "
       "WHERE b.scheme <> 'shared' AND m.number IS NULL"},
      report("a code that was redeemed could be redeemed again"));
}

void skip_lost_serials(store::Store& store) {
  for (const auto& [app, app_code] : store.read(access::app_codes)) {
    store.perform({[id = app](store::Wants& wants) { wants.add(code_apps, {id}); },
                   [id = app](store::Txn& txn) -> Status {
                     CodeApp state = code_app_of(txn, id);
                     // By chance, because one backup can be restored twice.
                     state.batch_count += txn.random().between(1000, 3000);
                     txn.put(code_apps, std::move(state));
                     return {};
                   }});
  }
}

std::int64_t count_redemptions(store::Reader& reader, AppId app, Instant since) {
  return reader.number(
      {"SELECT COUNT(*) FROM redemptions WHERE app = ? AND id >= ?", {app, store::first_id_at(since)}});
}

}  // namespace laisee::codes
