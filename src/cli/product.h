#pragma once

#include "access/access.h"
#include "delivery/address_guard.h"
#include "store/findings.h"
#include "store/migrations.h"

// Where the features are put together.
namespace laisee::cli {

// Every table but the one that holds the schema's version.
store::Tables all_tables();
std::vector<store::Migration> migrations();
void audit_books(store::Reader& reader, store::Findings& findings);

// A running node, without its listeners.
class Node {
 public:
  struct Options {
    access::FirstSettings first;
    std::size_t read_threads = 4;
    delivery::AddressGuard guard{};
    store::Store::TestControls controls{};
  };

  // The database must be migrated.
  Node(store::Database& database, const Options& options);
  ~Node();

  // Starts the background work. A test may leave this out, and advance the jobs itself.
  void start_jobs();

  store::Store store;
  // The secrets that this start generated.
  const access::FirstSettings generated;
  access::Directory directory;
  api::Registry registry;
  store::Jobs jobs;

 private:
  std::deque<store::Worker> workers_;
};

}  // namespace laisee::cli
