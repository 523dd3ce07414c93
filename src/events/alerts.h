#pragma once

#include "store/txn.h"

namespace laisee::events {

struct Alert {
  Id id;
  AppId app;
  std::string kind;
  std::string subject;
  std::string message;
  Instant created_at;
};
BOOST_DESCRIBE_STRUCT(Alert, (), (id, app, kind, subject, message, created_at))
inline const store::Table<Alert> alerts{"alerts", {.indexes = {{{"app", "id"}}}}};

// Tells operators of something that they should look at: as an event, and in a list.
void raise_alert(store::Txn& txn, AppId app, const std::string& kind, const std::string& subject,
                 const std::string& message);

}  // namespace laisee::events
