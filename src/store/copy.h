#pragma once

#include "store/database.h"

namespace laisee::store {

// Copies every row of the tables, as of one moment, into a database that holds none. Calls `done`
// with each table's number of rows.
void copy_tables(Database& from, const std::function<std::unique_ptr<Connection>()>& connect, const Tables& tables,
                 const std::function<void(const Schema&, std::int64_t)>& done);

// The first of the tables that holds a row, or null.
const Schema* first_table_with_rows(Connection& connection, const Tables& tables);

}  // namespace laisee::store
