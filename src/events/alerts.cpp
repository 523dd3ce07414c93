#include "events/alerts.h"

#include "events/events.h"

namespace laisee::events {

void raise_alert(store::Txn& txn, AppId app, const std::string& kind, const std::string& subject,
                 const std::string& message) {
  txn.insert(alerts, {txn.new_id(), app, kind, subject, message, txn.now()});
  v1::Event event;
  event.set_alert_kind(kind);
  event.set_subject(subject);
  event.set_message(message);
  emit(txn, app, "alert.raised", event);
}

}  // namespace laisee::events
