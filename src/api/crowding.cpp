#include "api/crowding.h"

#include <array>
#include <boost/container_hash/hash.hpp>

namespace laisee::api {
namespace {

constexpr int kFairShare = 64;

// Players who share a count share its allowance, and there are too many counts for that to matter.
std::array<std::atomic<int>, 65'521> counts;

}  // namespace

InFlight::~InFlight() {
  if (count_ != nullptr) --*count_;
}

void InFlight::start(AppId app, UserId user) {
  if (count_ != nullptr || user == UserId{}) return;
  count_ = &counts[boost::hash_value(std::pair{raw(app), raw(user)}) % counts.size()];
  crowding_ = ++*count_ > kFairShare;
}

}  // namespace laisee::api
