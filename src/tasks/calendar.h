#pragma once

#include "core/zones.h"
#include "tasks/tables.h"

namespace laisee::tasks {

struct Period {
  std::int64_t first_day;
  Instant start;
  Instant end;
};

// An app's task days. Each runs from the reset time on its date to the reset time on the next.
class Calendar {
 public:
  explicit Calendar(const Settings& given);

  [[nodiscard]] std::int64_t day_at(Instant time) const;
  // A reset time that the clocks skip comes when they jump; one that they repeat, the first time.
  [[nodiscard]] Instant start_of(std::int64_t day) const;
  // "daily", "weekly" (from Monday) or "monthly".
  [[nodiscard]] Period period(std::string_view kind, std::int64_t day) const;

 private:
  cctz::time_zone zone_;
  std::int64_t reset_minute_;
};

std::string date_text(std::int64_t day);
std::optional<std::int64_t> parse_date(const std::string& text);

// The user's progress as it counts in `period`. Progress stays in force until its period was due to
// end and its date has passed, so no change of reset time, zone or period pays a day twice.
Progress in_force(const Progress* stored, const Progress& fresh, const Period& period, Instant now);

}  // namespace laisee::tasks
