#pragma once

#include <gtest/gtest.h>
#include <rapidcheck.h>

namespace laisee::test {

// Checks a RapidCheck property with a fixed seed, so that a failure repeats.
template <class Property>
void check_property(Property property) {
  rc::detail::TestParams parameters;
  parameters.seed = 20270102;
  parameters.maxSuccess = 300;
  const auto result = rc::detail::checkTestable(std::move(property), rc::detail::TestMetadata{}, parameters);
  std::ostringstream report;
  rc::detail::printResultMessage(result, report);
  EXPECT_TRUE(result.template is<rc::detail::SuccessResult>()) << report.str();
}

}  // namespace laisee::test
