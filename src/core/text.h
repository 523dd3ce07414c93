#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace laisee {

// How many characters the text has; nothing if it is not UTF-8 or holds a NUL.
std::optional<std::size_t> count_characters(std::string_view text);

// At most `max_bytes` of it, as valid UTF-8, for quoting what came from outside.
std::string excerpt(std::string_view bytes, std::size_t max_bytes = 80);

}  // namespace laisee
