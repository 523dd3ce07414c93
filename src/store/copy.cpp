#include "store/copy.h"

namespace laisee::store {
namespace {

constexpr std::size_t kChunkBytesMax = std::size_t{1} << 20;

void write_chunk(Connection& to, const Schema& table, std::vector<std::shared_ptr<void>>& rows) {
  if (rows.empty()) return;
  std::vector<Value> values;
  for (const auto& row : rows) {
    for (const Column& column : table.columns) values.push_back(column.get(row.get()));
    values.emplace_back(0);
  }
  to.begin();
  to.insert(table, values);
  to.commit();
  to.tidy();
  rows.clear();
}

}  // namespace

void copy_tables(Database& from, const std::function<std::unique_ptr<Connection>()>& connect, const Tables& tables,
                 const std::function<void(const Schema&, std::int64_t)>& done) {
  from.read({}, [&](Reader& reader) {
    for (const Schema* table : tables) {
      const auto to = connect();
      to->create(*table);
      std::vector<std::shared_ptr<void>> rows;
      std::size_t bytes = 0;
      std::int64_t count = 0;
      reader.each(Sql(table->select), [&](Values row) {
        rows.push_back(table->decode(row));
        ++count;
        for (const Value& value : row) bytes += sizeof value.number + value.text.size();
        if (bytes < kChunkBytesMax) return;
        write_chunk(*to, *table, rows);
        bytes = 0;
      });
      write_chunk(*to, *table, rows);
      done(*table, count);
    }
  });
}

const Schema* first_table_with_rows(Connection& connection, const Tables& tables) {
  for (const Schema* table : tables) {
    bool has_rows = false;
    if (connection.has_table(*table))
      connection.query("SELECT 1 FROM " + table->name + " LIMIT 1", {}, [&](Values) { has_rows = true; });
    if (has_rows) return table;
  }
  return nullptr;
}

}  // namespace laisee::store
