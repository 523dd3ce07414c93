#include "core/csv.h"

#include <csv.h>
#include <re2/re2.h>

#include <algorithm>
#include <memory>
#include <vector>

#include "core/text.h"

namespace laisee {
namespace {

constexpr std::size_t kLineBytesMax = std::size_t{64} * 1024;

struct Reading {
  static void end_cell(void* data, std::size_t size, void* reading) {
    static_cast<Reading*>(reading)->cells.emplace_back(std::string_view(static_cast<const char*>(data), size));
  }

  static void end_row(int /*terminator*/, void* reading) {
    auto& self = *static_cast<Reading*>(reading);
    if (self.wanted && !std::ranges::all_of(self.cells, &std::string::empty))
      self.wanted = self.sink(self.cells, self.line);
    self.cells.clear();
    self.row_ended_at = self.line;
  }

  const CsvRowSink& sink;
  std::vector<std::string> cells{};
  std::int64_t line = 0;
  std::int64_t row_ended_at = 0;
  bool wanted = true;
};

}  // namespace

Status read_csv(std::string_view text, char delimiter, const CsvRowSink& sink) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
    return refuse(kInvalidArgument, "line 1: the file is UTF-16: save it as \"CSV UTF-8\"");
  if (text.starts_with("PK\x03\x04") || text.starts_with("\xD0\xCF\x11\xE0")) {
    return refuse(kInvalidArgument, "line 1: the file is a workbook, not text: save it as \"CSV UTF-8\"");
  }
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);

  csv_parser parser{};
  csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
  const std::unique_ptr<csv_parser, void (*)(csv_parser*)> freed(&parser, csv_free);
  csv_set_delim(&parser, static_cast<unsigned char>(delimiter));
  Reading reading{sink};
  while (!text.empty() && reading.wanted) {
    std::size_t size = std::min(text.find_first_of("\r\n"), text.size() - 1) + 1;
    if (text.substr(size - 1).starts_with("\r\n")) ++size;
    ++reading.line;
    if (size > kLineBytesMax)
      return refuse(kInvalidArgument, "line {}: a line may have at most {} bytes", reading.line, kLineBytesMax);
    if (!count_characters(text.substr(0, size))) {
      return refuse(kInvalidArgument,
                    "line {}: the file's encoding is not UTF-8 (it may be GBK or UTF-16): save it as \"CSV UTF-8\"",
                    reading.line);
    }
    if (csv_parse(&parser, text.data(), size, Reading::end_cell, Reading::end_row, &reading) != size) {
      return refuse(kInvalidArgument, "line {}: a quotation mark is out of place", reading.line);
    }
    text.remove_prefix(size);
  }
  if (reading.wanted && csv_fini(&parser, Reading::end_cell, Reading::end_row, &reading) != 0) {
    return refuse(kInvalidArgument, "line {}: a quotation mark is never closed", reading.row_ended_at + 1);
  }
  return {};
}

void append_csv_cell(std::string& out, std::string_view cell) {
  if (cell.find_first_of(",;\"\r\n\t") == std::string_view::npos) {
    out += cell;
    return;
  }
  const std::size_t start = out.size();
  out.resize(start + csv_write(nullptr, 0, cell.data(), cell.size()));
  csv_write(&out[start], out.size() - start, cell.data(), cell.size());
}

void append_csv_text(std::string& out, std::string_view text) {
  static const RE2 kFormula(R"(^(\s*[-=+@＝＋－＠]|[\t\r]))");
  const bool risky =
      !text.empty() && std::isalnum(static_cast<unsigned char>(text.front())) == 0 && RE2::PartialMatch(text, kFormula);
  append_csv_cell(out, risky ? "'" + std::string(text) : text);
}

// Under the wrong delimiter a row is one cell, so the header that has the most cells wins.
std::optional<CsvHeader> find_csv_header(std::string_view text, bool (*is_heading)(const std::string& cell)) {
  constexpr int kRowsAboveMax = 20;
  std::optional<CsvHeader> header;
  for (const char delimiter : kCsvDelimiters) {
    int rows = 0;
    std::ignore = read_csv(text, delimiter, [&](std::span<const std::string> cells, std::int64_t line) {
      const bool found = std::ranges::any_of(cells, is_heading);
      if (found && (!header || cells.size() > header->cells.size()))
        header = {delimiter, {cells.begin(), cells.end()}, line};
      return !found && ++rows <= kRowsAboveMax;
    });
  }
  return header;
}

bool looks_scientific(std::string_view cell) {
  static const RE2 kScientific(R"(-?\d+([.,]\d+)?[Ee]\+\d+|-?\d[.,]\d+[Ee]-?\d+)");
  return RE2::FullMatch(cell, kScientific);
}

bool looks_rounded(std::string_view cell) {
  return cell.size() > kSpreadsheetDigits && cell.find_first_not_of("0123456789") == std::string_view::npos &&
         cell.find_first_not_of('0', kSpreadsheetDigits) == std::string_view::npos;
}

}  // namespace laisee
