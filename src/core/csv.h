#pragma once

#include <functional>
#include <span>

#include "core/refusal.h"

namespace laisee {

// Gets a row's cells, trimmed, and the line that it ends on. Returns false to stop.
using CsvRowSink = std::function<bool(std::span<const std::string> cells, std::int64_t line)>;

// Reads UTF-8 with or without a byte-order mark, with any line ending. Rows with nothing in them are
// skipped. Refuses, naming the line, another encoding or a quote that is never closed.
Status read_csv(std::string_view text, char delimiter, const CsvRowSink& sink);

// Appends a cell, quoted if it needs to be.
void append_csv_cell(std::string& out, std::string_view cell);

}  // namespace laisee
