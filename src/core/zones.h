#pragma once

#include <cctz/time_zone.h>

#include <optional>

#include "core/refusal.h"
#include "core/types.h"

namespace laisee {

// A zone of the system's database, by a name such as Asia/Shanghai.
Result<cctz::time_zone> find_zone(const std::string& name);

// YYYY-MM-DD
std::string day_text(cctz::civil_day day);

// The same for a name that has been found before, without a look at the disk.
cctz::time_zone known_zone(const std::string& name);

std::optional<cctz::civil_day> parse_day(const std::string& text);

// Days since 1970, by the zone's calendar.
std::int64_t day_number(Instant time, const cctz::time_zone& zone = cctz::utc_time_zone());

}  // namespace laisee
