#pragma once

#include "store/database.h"

namespace laisee::store {

// Step n, from 1, takes a database from version n - 1 to n. It runs outside a transaction, perhaps
// on several nodes at once, so it must be safe to repeat.
using Migration = std::function<void(Connection&)>;

struct Installation {
  std::int64_t id;
  std::int64_t schema_version;
  // Shows whether a master key is the one that the data was written with.
  Bytes key_check;
};
BOOST_DESCRIBE_STRUCT(Installation, (), (id, schema_version, key_check))
inline const Table<Installation> installation{"laisee", {}};

// Runs the steps that the database has not had. Throws if it is from a newer laisee, or was written
// with another master key.
void migrate(const Database& database, const std::vector<Migration>& steps);

// Throws for the same reasons, or if the database is not at exactly this version. Writes nothing.
void require_version(const Database& database, std::size_t version);

}  // namespace laisee::store
