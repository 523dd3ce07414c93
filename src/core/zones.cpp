#include "core/zones.h"

#include <filesystem>

#include "core/text.h"

namespace laisee {

Result<cctz::time_zone> find_zone(const std::string& name) {
  // cctz takes a name for a path, and remembers every one that it is asked for.
  const bool plain = !name.empty() && std::isupper(static_cast<unsigned char>(name.front())) != 0 &&
                     !name.contains('.') && !name.contains("//");
  std::error_code ignored;
  cctz::time_zone zone;
  if (plain && std::filesystem::is_regular_file("/usr/share/zoneinfo/" + name, ignored) &&
      cctz::load_time_zone(name, &zone))
    return zone;
  return refuse(kInvalidArgument, "time_zone must be a name such as Asia/Shanghai or UTC, not \"{}\"", excerpt(name));
}

std::string day_text(cctz::civil_day day) {
  return fmt::format("{:04}-{:02}-{:02}", day.year(), day.month(), day.day());
}

}  // namespace laisee
