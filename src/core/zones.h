#pragma once

#include <cctz/time_zone.h>

#include "core/refusal.h"

namespace laisee {

// A zone of the system's database, by a name such as Asia/Shanghai.
Result<cctz::time_zone> find_zone(const std::string& name);

// YYYY-MM-DD
std::string day_text(cctz::civil_day day);

}  // namespace laisee
