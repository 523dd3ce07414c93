#pragma once

#include <optional>
#include <string_view>

namespace laisee {

// A file that the build linked in, by its name there.
std::optional<std::string_view> embedded_file(std::string_view name);

}  // namespace laisee
