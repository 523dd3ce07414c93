#include "core/csv.h"

#include <csv.h>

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

}  // namespace laisee
