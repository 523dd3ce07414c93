#include "cli/product.h"

#include "access/approvals.h"
#include "cli/overview.h"
#include "codes/codes.h"
#include "delivery/delivery.h"
#include "events/events.h"
#include "grants/grants.h"
#include "packets/packets.h"
#include "rooms/rooms.h"
#include "store/leases.h"
#include "store/receipts.h"
#include "tasks/tasks.h"
#include "wallet/wallet.h"

namespace laisee::cli {

store::Tables all_tables() {
  store::Tables all{&store::receipts, &store::answers, &store::leases};
  for (const store::Tables& tables :
       {events::tables(), access::tables(), rooms::tables(), wallet::tables(), packets::tables(), codes::tables(),
        tasks::tables(), grants::tables(), delivery::tables(), overview_tables()}) {
    all.insert(all.end(), tables.begin(), tables.end());
  }
  return all;
}

std::vector<store::Migration> migrations() {
  return {[](store::Connection& connection) {
    for (const store::Schema* table : all_tables()) connection.create(*table);
  }};
}

void audit_books(store::Reader& reader, store::Findings& findings) {
  wallet::Books books{reader, findings, access::app_codes(reader)};
  packets::audit(books);
  codes::audit(books);
  tasks::audit(books);
  grants::audit(books);
  access::audit_approvals(reader, findings);
  wallet::audit(books);
}

Node::Node(store::Database& database, const Options& options)
    : store(database, options.controls),
      generated(access::set_up(store, options.first)),
      directory(store, options.first.default_app, options.first.admin_key),
      registry(store, options.read_threads),
      jobs{directory.refresh_job(),
           events::numbering_job(store),
           packets::settling_job(store),
           delivery::relay_job(store, options.guard),
           delivery::pruning_job(store),
           tasks::turning_job(store),
           grants::paying_job(store),
           wallet::folding_job(store),
           wallet::closing_job(store, {packets::erase_greetings, codes::erase_whereabouts}),
           audit_job(store)} {
  events::serve(registry);
  access::serve(registry, directory);
  rooms::serve(registry);
  wallet::serve(registry);
  packets::serve(registry);
  std::ranges::move(codes::serve(registry), std::back_inserter(jobs));
  delivery::serve(registry, options.guard);
  delivery::await_payouts(registry);
  tasks::serve(registry);
  grants::serve(registry);
  serve_overview(registry);
}

// Queued commands and reads use the features, so they end first.
Node::~Node() {
  for (store::Worker& worker : workers_) worker.ask_to_stop();
  store.interrupt_reads();
  workers_.clear();
  jobs.clear();
  registry.stop();
  store.stop();
}

void Node::start_jobs() {
  for (const store::Job& job : jobs) workers_.emplace_back(store, job);
}

}  // namespace laisee::cli
