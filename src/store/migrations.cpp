#include "store/migrations.h"

#include <fmt/format.h>

#include <thread>

#include "store/copy.h"
#include "store/receipts.h"

namespace laisee::store {
namespace {

constexpr int kAttemptsMax = 30;

Bytes key_check(const Database& database) { return database.keys().tag(Keyring::Purpose::check, ""); }

// Nothing for a database that laisee has not touched.
std::optional<std::size_t> checked_version(const Database& database, Connection& connection, std::size_t newest) {
  if (!connection.has_table(installation)) return std::nullopt;
  Reader reader(connection, {}, database.keys());
  const Installation* found = reader.find(installation, {1});
  if (found == nullptr) return std::nullopt;
  if (std::cmp_greater(found->schema_version, newest)) {
    throw std::runtime_error(
        fmt::format("the database is from a newer laisee (its schema is version {}, and this one "
                    "knows up to {}): upgrade laisee",
                    found->schema_version, newest));
  }
  if (!same_secret(found->key_check, key_check(database))) {
    throw std::runtime_error("the master key is not the one that this database was made with: check LAISEE_MASTER_KEY");
  }
  return found->schema_version;
}

void run_steps(const Database& database, Connection& connection, const std::vector<Migration>& steps) {
  const auto found = checked_version(database, connection, steps.size());
  if (!found) {
    // The second look tells this from another node's first start, which writes its version first.
    if (first_table_with_rows(connection, {&receipts}) != nullptr &&
        !checked_version(database, connection, steps.size())) {
      throw std::runtime_error(
          "the database holds a copy that was cut short, or another program's tables: give an empty one");
    }
    connection.create(installation);
    connection.begin();
    connection.insert(installation, {{1, 0, key_check(database), 0}});
    connection.commit();
  }
  for (std::size_t version = found.value_or(0); version < steps.size(); ++version) {
    steps[version](connection);
    connection.begin();
    connection.query(fmt::format("UPDATE {} SET schema_version = ? WHERE schema_version = ?", installation.name),
                     {{version + 1, version}}, {});
    connection.commit();
  }
}

}  // namespace

void migrate(const Database& database, const std::vector<Migration>& steps) {
  for (int attempt = 1;; ++attempt) {
    try {
      return run_steps(database, *database.connector()(Role::writer), steps);
    } catch (const DatabaseError& error) {
      // Another node is doing the same.
      const bool raced = error.kind == DatabaseError::Kind::conflict || error.kind == DatabaseError::Kind::locked;
      if (!raced || attempt == kAttemptsMax) throw;
      std::this_thread::sleep_for(Millis{10 * attempt});
    }
  }
}

void require_version(const Database& database, std::size_t version) {
  if (checked_version(database, *database.connector()(Role::reader), version) != version) {
    throw std::runtime_error("the database is empty or from an older laisee: run `laisee serve` on it once");
  }
}

}  // namespace laisee::store
