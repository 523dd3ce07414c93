#include "core/embedded.h"

// The table that cmake/embed.cmake writes. A null name ends it.
extern "C" {
struct EmbeddedFile {
  const char* name;
  const char* start;
  const char* end;
};
extern const EmbeddedFile laisee_embedded[];  // NOLINT(*-avoid-c-arrays)
}

namespace laisee {

std::optional<std::string_view> embedded_file(std::string_view name) {
  for (const EmbeddedFile* file = &laisee_embedded[0]; file->name != nullptr; ++file) {
    if (file->name == name) return std::string_view(file->start, file->end);
  }
  return std::nullopt;
}

}  // namespace laisee
