#include "core/text.h"

#include <utf8proc.h>

#include <algorithm>
#include <memory>

namespace laisee {
namespace {

// The size of the first character, or 0 if it is broken or NUL.
std::size_t first_character_size(std::string_view text) {
  if (static_cast<signed char>(text.front()) > 0) return 1;
  utf8proc_int32_t character = 0;
  const auto size =
      utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &character);
  return character > 0 ? static_cast<std::size_t>(size) : 0;
}

bool is_separator(utf8proc_int32_t character) {
  constexpr utf8proc_int32_t kMinusSign = 0x2212;
  const utf8proc_category_t category = utf8proc_category(character);
  return character == kMinusSign || category == UTF8PROC_CATEGORY_PD || category == UTF8PROC_CATEGORY_CC ||
         category == UTF8PROC_CATEGORY_CF || (category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_ZP);
}

}  // namespace

std::optional<std::size_t> count_characters(std::string_view text) {
  std::size_t count = 0;
  for (; !text.empty(); ++count) {
    const std::size_t size = first_character_size(text);
    if (size == 0) return std::nullopt;
    text.remove_prefix(size);
  }
  return count;
}

std::string excerpt(std::string_view bytes, std::size_t max_bytes) {
  std::string text;
  while (!bytes.empty()) {
    const std::size_t size = first_character_size(bytes);
    const std::string_view character = size == 0 ? "?" : bytes.substr(0, size);
    if (text.size() + character.size() > max_bytes) return text + "...";
    text += character;
    bytes.remove_prefix(character.size());
  }
  return text;
}

std::string fold_typed(std::string_view typed) {
  std::string text(typed);
  if (!std::ranges::all_of(text, [](char c) { return static_cast<signed char>(c) > 0; })) {
    const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> folded(
        utf8proc_NFKC_Casefold(reinterpret_cast<const utf8proc_uint8_t*>(text.c_str())), std::free);
    text = folded ? reinterpret_cast<const char*>(folded.get()) : "";
  }
  for (char& c : text) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  return text;
}

std::string normalise(std::string_view typed) {
  const std::string folded = fold_typed(typed);
  std::string kept;
  utf8proc_int32_t character = 0;
  for (std::size_t at = 0; at < folded.size();) {
    const auto size = static_cast<std::size_t>(
        utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(&folded[at]), -1, &character));
    if (!is_separator(character)) kept.append(folded, at, size);
    at += size;
  }
  return kept;
}

}  // namespace laisee
