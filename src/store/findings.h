#pragma once

#include <fmt/format.h>

#include "store/reader.h"

namespace laisee::store {

// Where an audit reports the discrepancies that it finds.
class Findings {
 public:
  explicit Findings(std::function<void(const std::string&)> report) : report_(std::move(report)) {}

  template <class... Args>
  void add(fmt::format_string<Args...> message, Args&&... args) {
    ++count_;
    report_(fmt::format(message, std::forward<Args>(args)...));
  }

  [[nodiscard]] std::int64_t count() const { return count_; }

 private:
  std::function<void(const std::string&)> report_;
  std::int64_t count_ = 0;
};

}  // namespace laisee::store
