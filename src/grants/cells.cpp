#include "grants/cells.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/trim.hpp>

#include "core/csv.h"
#include "core/text.h"
#include "core/types.h"

namespace laisee::grants {
namespace {

bool is_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

std::string without_grouping(std::string digits) {
  std::erase_if(digits, [](char c) { return c < '0' || c > '9'; });
  return digits;
}

std::unexpected<Refusal> scientific(std::string_view name, const std::string& cell) {
  return refuse(kInvalidArgument,
                "a spreadsheet has turned {} into {} (scientific notation), and lost digits: format the column as "
                "text, and enter it again",
                name, excerpt(cell));
}

}  // namespace

Result<IdCell> read_id(std::string_view name, const std::string& cell) {
  static const RE2 kAsText(R"re(['`](\d+)|="(\d+)")re");
  static const RE2 kFormatted(R"((\d+|\d{1,3}(?:[, ]\d{3})+)(?:\.00?)?)");
  std::string digits = cell;
  bool is_text = false;
  if (!is_digits(cell)) {
    const std::string text = boost::trim_copy(fold_typed(cell));
    if (text.empty()) return IdCell{};
    if (looks_scientific(text)) return scientific(name, cell);
    std::string quoted;
    is_text = RE2::FullMatch(text, kAsText, &digits, &quoted);
    if (!is_text && !RE2::FullMatch(text, kFormatted, &digits)) digits.clear();
    digits = without_grouping(digits + quoted);
  }
  const auto id = parse_integer(digits);
  if (!id) return refuse(kInvalidArgument, "{} must be a 64-bit whole number, not \"{}\"", name, excerpt(cell));
  digits.erase(0, digits.find_first_not_of('0'));
  if (is_text || digits.size() <= kSpreadsheetDigits) return IdCell{*id};
  return IdCell{*id, digits.size() - kSpreadsheetDigits, looks_rounded(digits)};
}

Result<std::int64_t> read_amount(const std::string& cell, char delimiter) {
  static const RE2 kPlain(R"(\+?(\d+|\d{1,3}(?:[ ']\d{3})+)(?:[.,]00?)?)");
  static const RE2 kGrouped(
      R"((\d{1,3}(?:,\d{3}){2,})|(\d{1,3}(?:,\d{3})+)\.00?|(\d{1,3}(?:\.\d{3}){2,})|(\d{1,3}(?:\.\d{3})+),00?)");
  static const RE2 kAmbiguous(R"([1-9]\d{0,2}[.,]\d{3})");
  std::string digits = cell;
  if (!is_digits(cell)) {
    const std::string text = boost::trim_copy(fold_typed(cell));
    if (looks_scientific(text)) return scientific("amount", cell);
    if (RE2::FullMatch(text, kAmbiguous)) {
      if (delimiter != ',' || text.contains('.'))
        return refuse(kInvalidArgument, "the amount {} could be thousands or a fraction: write it without a separator",
                      text);
      digits = text;
    } else if (std::array<std::string, 4> forms;
               RE2::FullMatch(text, kGrouped, forms.data(), &forms[1], &forms[2], &forms[3])) {
      digits = forms[0] + forms[1] + forms[2] + forms[3];
    } else if (!RE2::FullMatch(text, kPlain, &digits)) {
      digits.clear();
    }
  }
  const std::int64_t amount = parse_integer(without_grouping(digits)).value_or(0);
  if (amount < 1 || amount > kMaxAmount)
    return refuse(kInvalidArgument, "amount must be a whole number from 1 to {}, not \"{}\"", kMaxAmount,
                  excerpt(cell));
  return amount;
}

}  // namespace laisee::grants
