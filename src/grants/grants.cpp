#include "grants/grants.h"

#include "grants/grant_file.h"
#include "grants/tables.h"
#include "tasks/tasks.h"
#include "wallet/ledger.h"
#include "wallet/wallet.h"

namespace laisee::grants {
namespace {

constexpr Code kGrantState{"GRANT_STATE", 409};

Result<Grant> find_grant(store::RowSource& source, AppId app, const std::string& id) {
  const Grant* grant = source.find(grants, {app, parse_id(kGrantPrefix, id).value_or(Id{})});
  if (grant == nullptr) return refuse(kNotFound, "there is no grant with this grant_id");
  return *grant;
}

v1::GrantResponse respond_with(const Grant& grant) {
  v1::GrantResponse response;
  *response.mutable_grant() = describe(grant);
  return response;
}

// The whole file is stored in one transaction, so a crash cannot leave part of it.
struct StoreGrant : api::Write<v1::UploadGrantRequest, v1::GrantResponse> {
  GrantFile file;

  [[nodiscard]] std::size_t weight() const { return file.runs.size(); }

  void want(store::Wants& wants) const {
    if (const KnownFile* known = wants.find(known_files, {call.app(), file.digest}))
      wants.add(grants, {call.app(), known->grant_id});
  }

  Result<Response> run(store::Txn& txn) const {
    const KnownFile* known = txn.find(known_files, {call.app(), file.digest});
    const Grant* earlier = known != nullptr ? txn.find(grants, {call.app(), known->grant_id}) : nullptr;
    Response response = respond_with(earlier != nullptr ? *earlier : add(txn));
    response.set_sent_before(earlier != nullptr);
    return response;
  }

  Grant add(store::Txn& txn) const {
    Grant grant{call.app(), txn.new_id(), request.kind().empty() ? "rewards" : request.kind(), file.digest};
    v1::Grant described = file.preview;
    described.set_grant_id(format_id(kGrantPrefix, grant.id));
    described.set_kind(grant.kind);
    described.set_name(request.name());
    described.set_status(described.error_count() > 0 ? "invalid" : "ready");
    described.set_label(request.label());
    described.set_reason(request.reason());
    described.set_actor(call.caller.principal->actor);
    described.set_created_at_ms(epoch_ms(txn.now()));
    grant.description = api::pack(described);
    for (const Bytes& rows : file.runs) txn.insert(runs, {grant.id, grant.run_count++, rows});
    if (!file.digest.empty()) txn.put(known_files, {grant.app, file.digest, grant.id});
    txn.insert(grants, grant);
    return grant;
  }
};

struct RunGrant : api::Write<v1::RunGrantRequest, v1::GrantResponse> {
  wallet::Budgets budgets{call.app(), wallet::kGrantsBudget};
  api::Cost cost{};

  void want(store::Wants& wants) const {
    if (find_grant(wants, call.app(), request.grant_id())) budgets.want(wants);
  }

  Result<Response> run(store::Txn& txn) {
    Result<Grant> grant = find_grant(txn, call.app(), request.grant_id());
    LAISEE_TRY(grant);
    v1::Grant described = describe(*grant);
    if (described.status() == "invalid")
      return refuse(kGrantState, "this file has errors, so none of it is paid: mend the {} lines, and send it again",
                    described.error_count());
    note_before(described);
    cost.Clear();
    if (described.status() != "ready") return respond_with(*grant);

    cost = described.totals();
    LAISEE_TRY(budgets.check(txn, cost));
    budgets.charge(txn, cost, grant->id);
    described.set_status("running");
    grant->description = api::pack(described);
    grant->running = true;
    grant->command_id = request.command_id();
    txn.put(grants, *grant);
    return respond_with(*grant);
  }
};

struct DiscardGrant : api::Write<v1::DiscardGrantRequest, v1::GrantResponse> {
  void want(store::Wants& wants) const {
    const Result<Grant> grant = find_grant(wants, call.app(), request.grant_id());
    if (!grant) return;
    wants.add(known_files, {grant->app, grant->digest});
    if (!grant->running) wants.add_range(runs, {grant->id});
  }

  Result<Response> run(store::Txn& txn) {
    const Result<Grant> grant = find_grant(txn, call.app(), request.grant_id());
    LAISEE_TRY(grant);
    if (grant->running || grant->runs_done > 0)
      return refuse(kGrantState, "this grant has been run, so it stays on record");
    note_before(describe(*grant));
    for (const Run* rows : txn.range(runs, {grant->id})) txn.erase(runs, {grant->id, rows->run});
    txn.erase(known_files, {grant->app, grant->digest});
    txn.erase(grants, {grant->app, grant->id});
    return respond_with(*grant);
  }
};

Result<v1::GrantResponse> get_grant(const api::Call& call, const v1::GetGrantRequest& request, store::Reader& reader) {
  const Result<Grant> grant = find_grant(reader, call.app(), request.grant_id());
  LAISEE_TRY(grant);
  return respond_with(*grant);
}

Result<v1::ListGrantsResponse> list_grants(const api::Call& call, const v1::ListGrantsRequest& request,
                                           store::Reader& reader) {
  v1::ListGrantsResponse response;
  const store::Sql where = store::Sql("WHERE app = ?", {call.app()}).filter("kind = ?", request.kind());
  for (const Grant& grant :
       api::Page(request.paging()).select(reader, grants, where, "id DESC", *response.mutable_paging())) {
    v1::Grant& item = *response.add_items() = describe(grant);
    item.clear_errors();
    item.clear_skipped();
  }
  return response;
}

}  // namespace

store::Tables tables() { return {&grants, &known_files, &runs}; }

void serve(api::Registry& registry) {
  registry.handle<v1::UploadGrantRequest>([&registry](const api::CallPtr& call, const v1::UploadGrantRequest& request) {
    registry.offload_slow(call, [&registry, call, &request] {
      const Catalogue catalogue = registry.store().read([&](store::Reader& reader) {
        return Catalogue{wallet::declared_assets(reader, call->app()), tasks::active_stages(reader, call->app())};
      });
      Result<GrantFile> file = read_grant_file(request, catalogue);
      if (!file) return call->answer(std::unexpected(std::move(file.error())));
      registry.submit<StoreGrant>(call, std::move(*file));
    });
  });
  registry.write<RunGrant>();
  registry.write<DiscardGrant>();
  registry.read(get_grant);
  registry.read(list_grants);
}

void audit(wallet::Books& books) {
  std::map<Id, std::pair<std::int64_t, wallet::Rewards>> entered = wallet::entries_by_source(books.reader, kGrantType);
  books.reader.each({grants.select + "WHERE kind = ?", {"rewards"}}, [&](store::Values row) {
    const Grant grant = grants.read(row);
    const v1::Grant described = describe(grant);
    const auto [count, paid] = entered[grant.id];
    entered.erase(grant.id);
    const bool same = wallet::rise(paid, described.paid()).empty() && wallet::rise(described.paid(), paid).empty() &&
                      count == described.processed_rows() - described.skipped_count();
    if (!same || !wallet::rise(described.totals(), paid).empty())
      books.findings.add("grant {}: its entries are not what it has paid of its file", described.grant_id());
  });
  books.reader.each({"SELECT g.id FROM grants g LEFT JOIN grant_files f ON f.app = g.app AND f.digest = g.digest AND "
                     "f.grant_id = g.id WHERE g.run_count > 0 AND f.grant_id IS NULL"},
                    [&](store::Values row) {
                      books.findings.add("grant {}: its file could be paid again",
                                         format_id(kGrantPrefix, row[0].as<Id>()));
                    });
  for (const auto& [id, sums] : entered)
    books.findings.add("grant {}: its entries are there, but it is gone", format_id(kGrantPrefix, id));
}

}  // namespace laisee::grants
