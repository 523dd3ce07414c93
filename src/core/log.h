#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

// One JSON object a line, on standard error.
namespace laisee::log {

enum class Level { debug, info, warn, error };
using Fields = std::initializer_list<std::pair<std::string_view, std::string_view>>;

void set_level(Level level);
bool enabled(Level level);
void write(Level level, std::string_view message, Fields fields = {});

inline void info(std::string_view message, Fields fields = {}) { write(Level::info, message, fields); }
inline void warn(std::string_view message, Fields fields = {}) { write(Level::warn, message, fields); }
inline void error(std::string_view message, Fields fields = {}) { write(Level::error, message, fields); }

}  // namespace laisee::log
