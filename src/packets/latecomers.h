#pragma once

#include <set>

#include "core/bounded_map.h"
#include "packets/packet.h"
#include "store/jobs.h"

namespace laisee::packets {

// Remembers who won the packets that have just sold out, so that the many who come too late are
// told so without the database. Thread-safe.
class Latecomers {
 public:
  explicit Latecomers(store::Store& store);

  // True only if the claim is sure to be refused as sold out.
  bool too_late(AppId app, const PacketRef& packet, UserId user);
  // Call once a claim's refusal as sold out is final, unless the room is for members only.
  void remember(Id packet_id);

 private:
  struct SoldOut {
    AppId app;
    Id secret;
    std::vector<UserId> winners;
    // The room may have become one for members, who alone may know.
    Steady::time_point trusted_until;
  };

  bool load_asked();

  store::Store& store_;
  std::mutex mutex_;
  BoundedMap<Id, SoldOut> sold_out_;
  std::set<Id> asked_;
  store::Worker worker_;
};

}  // namespace laisee::packets
