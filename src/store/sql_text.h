#pragma once

#include "store/table.h"

// The SQL text that the dialects share.
namespace laisee::store {

// "CREATE TABLE IF NOT EXISTS t (columns, version, PRIMARY KEY (...)", left open for more.
std::string open_create_table(const Schema& table, const std::function<std::string(const Column&)>& type_of);
std::string index_name(const Schema& table, const Index& index);
std::string create_index(const Schema& table, const Index& index);

// Replaces the nth `?` of `sql`, from 0, with what `write` appends.
std::string fill_placeholders(std::string_view sql, const std::function<void(std::size_t, std::string&)>& write);

}  // namespace laisee::store
