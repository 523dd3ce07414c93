#include "store/sql_text.h"

#include <fmt/format.h>

namespace laisee::store {

std::string open_create_table(const Schema& table, const std::function<std::string(const Column&)>& type_of) {
  std::string sql = fmt::format("CREATE TABLE IF NOT EXISTS {} (", table.name);
  for (const Column& column : table.columns) sql += fmt::format("{} {} NOT NULL, ", column.name, type_of(column));
  return sql + fmt::format("version BIGINT NOT NULL, PRIMARY KEY ({})", table.column_list("", table.layout.key_size));
}

std::string index_name(const Schema& table, const Index& index) {
  return fmt::format("{}_by_{}", table.name, fmt::join(index.columns, "_"));
}

std::string create_index(const Schema& table, const Index& index) {
  return fmt::format("CREATE {}INDEX IF NOT EXISTS {} ON {} ({})", index.unique ? "UNIQUE " : "",
                     index_name(table, index), table.name, fmt::join(index.columns, ", "));
}

std::string fill_placeholders(std::string_view sql, const std::function<void(std::size_t, std::string&)>& write) {
  std::string filled;
  std::size_t count = 0;
  for (const char character : sql) {
    if (character == '?') {
      write(count++, filled);
    } else {
      filled += character;
    }
  }
  return filled;
}

}  // namespace laisee::store
