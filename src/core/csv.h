#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "core/refusal.h"

namespace laisee {

// Gets a row's cells, trimmed, and the line that it ends on. Returns false to stop.
using CsvRowSink = std::function<bool(std::span<const std::string> cells, std::int64_t line)>;

// Reads UTF-8 with or without a byte-order mark, with any line ending. Rows with nothing in them are
// skipped. Refuses, naming the line, another encoding or a quote that is never closed.
Status read_csv(std::string_view text, char delimiter, const CsvRowSink& sink);

// Appends a cell, quoted if it needs to be.
void append_csv_cell(std::string& out, std::string_view cell);

// The same for text that must stay text in a spreadsheet: what could start a formula gets an apostrophe.
void append_csv_text(std::string& out, std::string_view text);

inline constexpr std::string_view kCsvDelimiters = ",;\t";

struct CsvHeader {
  char delimiter;
  std::vector<std::string> cells;
  std::int64_t line;
};

// The first row with a cell that `is_heading` knows, under any title rows, and the delimiter that it shows.
std::optional<CsvHeader> find_csv_header(std::string_view text, bool (*is_heading)(const std::string& cell));

// What a spreadsheet does to long numbers: it shows them as 1.23E+17, or keeps 15 digits and writes zeros for the rest.
inline constexpr std::size_t kSpreadsheetDigits = 15;
bool looks_scientific(std::string_view cell);
bool looks_rounded(std::string_view cell);

}  // namespace laisee
