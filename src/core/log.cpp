#include "core/log.h"

#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <boost/json/serialize.hpp>

#include "core/text.h"

namespace laisee::log {
namespace {

constexpr std::size_t kFieldBytesMax = 2000;

spdlog::logger& logger() {
  static const auto instance = [] {
    auto made = spdlog::stderr_logger_mt("laisee");
    made->set_pattern(R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l",%v})", spdlog::pattern_time_type::utc);
    return made;
  }();
  return *instance;
}

spdlog::level::level_enum convert(Level level) {
  constexpr std::array kLevels{spdlog::level::debug, spdlog::level::info, spdlog::level::warn, spdlog::level::err};
  return kLevels[static_cast<std::size_t>(level)];
}

}  // namespace

void set_level(Level level) { logger().set_level(convert(level)); }

bool enabled(Level level) { return logger().should_log(convert(level)); }

void write(Level level, std::string_view message, Fields fields) {
  if (!enabled(level)) return;
  boost::json::object members{{"message", message}};
  for (const auto& [name, value] : fields) {
    if (!value.empty()) members[name] = excerpt(value, kFieldBytesMax);
  }
  const std::string json = boost::json::serialize(members);
  logger().log(convert(level), std::string_view(json).substr(1, json.size() - 2));
}

}  // namespace laisee::log
