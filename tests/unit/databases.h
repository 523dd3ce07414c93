#pragma once

#include <gtest/gtest.h>

#include <atomic>
#include <filesystem>

#include "store/database.h"

namespace laisee::test {

// A new, empty database of one of the kinds that TEST_DATABASES lists. It is dropped afterwards.
class ScratchDatabase {
 public:
  explicit ScratchDatabase(std::string server);
  ScratchDatabase(const ScratchDatabase&) = delete;
  ~ScratchDatabase();

  store::Connector connector;

 private:
  void administer(const std::string& statement) const;

  std::string server_;
  std::string name_;
  std::filesystem::path folder_;
};

// Watches and breaks the connections that it wraps.
struct Wiretap {
  store::Connector wrap(store::Connector inner);

  // Statements that read rows.
  std::atomic<int> reads = 0;
  // Called by writers, who fail if they throw.
  std::function<void(const store::Schema&, store::Values)> before_insert;
  std::function<void()> before_commit;
  std::function<void()> after_commit;
};

class OnEachDatabase : public testing::TestWithParam<std::string> {};

std::vector<std::string> test_databases();
std::string database_kind(const testing::TestParamInfo<std::string>& info);

}  // namespace laisee::test

#define ON_EACH_DATABASE(suite) \
  INSTANTIATE_TEST_SUITE_P(, suite, testing::ValuesIn(laisee::test::test_databases()), laisee::test::database_kind)
