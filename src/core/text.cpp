#include "core/text.h"

#include <utf8proc.h>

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

}  // namespace laisee
