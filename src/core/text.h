#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace laisee {

// How many characters the text has; nothing if it is not UTF-8 or holds a NUL.
std::optional<std::size_t> count_characters(std::string_view text);

// At most `max_bytes` of it, as valid UTF-8, for quoting what came from outside.
std::string excerpt(std::string_view bytes, std::size_t max_bytes = 80);

// In one case, with full-width and other compatibility forms made plain. Empty if it is not UTF-8.
std::string fold_typed(std::string_view typed);

// The same for every way of typing one code or passphrase: folded, and without spaces, hyphens or what is invisible.
std::string normalise(std::string_view typed);

}  // namespace laisee
