#pragma once

#include "laisee/v1/delivery.pb.h"
#include "store/txn.h"

namespace laisee::delivery {

struct Destination {
  AppId app;
  Id id;
  // A v1::Destination, without its secret.
  Bytes settings;
  Bytes sealed_secret;
  // It signs too, until `rotated_at` is a day past.
  Bytes sealed_old_secret;
  Instant rotated_at;
  // Failures last tried before this are to be tried again.
  Instant replay_before;
  // Changes whenever an operator does anything to it, which ends a back-off.
  Id revision;
};
BOOST_DESCRIBE_STRUCT(Destination, (),
                      (app, id, settings, sealed_secret, sealed_old_secret, rotated_at, replay_before, revision))
inline const store::Table<Destination> destinations{"destinations", {.key_size = 2, .stage = store::Stage::second}};

// Each event up to this number has been delivered to the destination, is not for it, or is a failure.
struct Progress {
  Id destination_id;
  std::int64_t last_number;
};
BOOST_DESCRIBE_STRUCT(Progress, (), (destination_id, last_number))
inline const store::Table<Progress> progress{"destination_progress", {.stage = store::Stage::third, .locked = true}};

struct Failure {
  Id destination_id;
  std::string event_id;
  // A v1::Event, kept here so that it outlives the log's pruning.
  Bytes event;
  std::int64_t attempts;
  std::string reason;
  Instant last_attempt_at;
  // The epoch once no more tries will be made.
  Instant due_at;
  Instant created_at;
};
BOOST_DESCRIBE_STRUCT(Failure, (),
                      (destination_id, event_id, event, attempts, reason, last_attempt_at, due_at, created_at))
inline const store::Table<Failure> failures{
    "delivery_failures",
    {.key_size = 2, .stage = store::Stage::third, .indexes = {{{"destination_id", "due_at"}}, {{"created_at"}}}}};

inline constexpr std::string_view kDestinationPrefix = "dst_";

}  // namespace laisee::delivery
