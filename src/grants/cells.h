#pragma once

#include <string>

#include "core/refusal.h"

// Numbers as spreadsheets and people write them.
namespace laisee::grants {

struct IdCell {
  std::int64_t id;
  // How many of its digits a spreadsheet would have lost, had it taken the cell for a number.
  std::size_t digits_at_risk;
  // Whether those are all zeros.
  bool looks_rounded;
};

// `name` is the column's, for the refusal. An empty cell is 0.
Result<IdCell> read_id(std::string_view name, const std::string& cell);

// In a file whose delimiter is not a comma, "1,000" may be one or a thousand.
Result<std::int64_t> read_amount(const std::string& cell, char delimiter);

}  // namespace laisee::grants
