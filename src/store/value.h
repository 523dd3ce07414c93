#pragma once

#include <concepts>
#include <functional>
#include <span>
#include <string_view>
#include <type_traits>

#include "core/types.h"

namespace laisee::store {

// No column is ever NULL.
enum class Type { integer, text, bytes };

// A column's value on its way to or from the database. It does not own its text.
struct Value {
  // NOLINTBEGIN(*-explicit-constructor): lists of values are written as {app, user, "COIN"}.
  Value() = default;
  template <class Number>
    requires std::integral<Number> || std::is_enum_v<Number>
  Value(Number value) : number(static_cast<std::int64_t>(value)) {}
  Value(Instant instant) : number(epoch_ms(instant)) {}
  Value(std::string_view value) : type(Type::text), text(value) {}
  Value(const std::string& value) : type(Type::text), text(value) {}
  Value(const char* value) : type(Type::text), text(value) {}
  Value(const Bytes& value) : type(Type::bytes), text(value) {}
  // NOLINTEND(*-explicit-constructor)
  Value(Type kind, std::string_view value) : type(kind), text(value) {}

  template <class T>
  [[nodiscard]] T as() const {
    if constexpr (std::same_as<T, Instant>) {
      return from_epoch_ms(number);
    } else if constexpr (std::derived_from<T, std::string>) {
      return T{std::string(text)};
    } else {
      return static_cast<T>(number);
    }
  }

  bool operator==(const Value&) const = default;

  Type type = Type::integer;
  std::int64_t number = 0;
  std::string_view text;
};

using Values = std::span<const Value>;
// Gets each row of a result. The values last for the call only. NULL arrives as 0 and "".
using RowSink = std::function<void(Values)>;

}  // namespace laisee::store
