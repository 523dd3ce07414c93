#pragma once

#include <fmt/format.h>

#include <chrono>
#include <expected>
#include <span>
#include <string>
#include <string_view>

namespace laisee {

// A kind of refusal, with the name and HTTP status that callers see. Features define their own.
struct Code {
  std::string_view name;
  int http_status;

  bool operator==(const Code&) const = default;
};

inline constexpr Code kInvalidArgument{"INVALID_ARGUMENT", 400};
inline constexpr Code kUnauthenticated{"UNAUTHENTICATED", 401};
inline constexpr Code kForbidden{"FORBIDDEN", 403};
inline constexpr Code kNotFound{"NOT_FOUND", 404};
inline constexpr Code kMethodNotAllowed{"METHOD_NOT_ALLOWED", 405};
inline constexpr Code kRequestConflict{"REQUEST_CONFLICT", 409};
inline constexpr Code kTooLarge{"TOO_LARGE", 413};
inline constexpr Code kRateLimited{"RATE_LIMITED", 429};
inline constexpr Code kInternal{"INTERNAL", 500};
inline constexpr Code kUnavailable{"UNAVAILABLE", 503};

struct Refusal {
  Code code;
  // Tells the caller what to change.
  std::string message;
  std::chrono::seconds retry_after{0};
  // For the log only.
  std::string cause{};
};

template <class T>
using Result = std::expected<T, Refusal>;
using Status = Result<void>;

template <class... Args>
std::unexpected<Refusal> refuse(Code code, fmt::format_string<Args...> message, Args&&... args) {
  return std::unexpected(Refusal{code, fmt::format(message, std::forward<Args>(args)...)});
}

inline std::unexpected<Refusal> unavailable(std::string cause) {
  return std::unexpected(Refusal{kUnavailable,
                                 "the server is busy or its database is away, and the outcome may be unknown: "
                                 "retry with the same command_id",
                                 std::chrono::seconds{1}, std::move(cause)});
}

inline std::unexpected<Refusal> internal_error(std::string cause) {
  return std::unexpected(
      Refusal{kInternal, "the server failed; its log has the cause under this request_id", {}, std::move(cause)});
}

}  // namespace laisee

// Hands a Result's refusal on to the caller.
#define LAISEE_TRY(result)                                                           \
  do {                                                                               \
    if (const auto& tried = (result); !tried) return std::unexpected(tried.error()); \
  } while (false)
