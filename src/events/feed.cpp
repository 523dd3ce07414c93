#include "api/messages.h"
#include "api/registry.h"
#include "events/alerts.h"
#include "events/events.h"

namespace laisee::events {
namespace {

constexpr Code kCursorExpired{"CURSOR_EXPIRED", 410};

Result<v1::ListEventsResponse> list_events(const api::Call& call, const v1::ListEventsRequest& request,
                                           store::Reader& reader) {
  const Head head = head_of(reader, call.app());
  const std::int64_t after =
      request.after().empty() ? head.pruned_through : parse_integer(request.after()).value_or(-1);
  if (after < 0 || after > head.last_number)
    return refuse(kInvalidArgument, "after must be a next_cursor that this feed gave");
  if (after < head.pruned_through) {
    return refuse(kCursorExpired,
                  "events after this cursor have been pruned: leave out `after` to read from the oldest one kept");
  }
  v1::ListEventsResponse response;
  for (v1::Event& event : read(reader, call.app(), after, request.has_limit() ? request.limit() : 100)) {
    *response.add_items() = std::move(event);
  }
  response.set_next_cursor(std::to_string(after + response.items_size()));
  return response;
}

Result<v1::ListAlertsResponse> list_alerts(const api::Call& call, const v1::ListAlertsRequest& request,
                                           store::Reader& reader) {
  v1::ListAlertsResponse response;
  const store::Sql where = store::Sql("WHERE app = ?", {call.app()}).filter("kind = ?", request.kind());
  for (const Alert& alert :
       api::Page(request.paging()).select(reader, alerts, where, "id DESC", *response.mutable_paging())) {
    v1::Alert& item = *response.add_items();
    item.set_kind(alert.kind);
    item.set_subject(alert.subject);
    item.set_message(alert.message);
    item.set_created_at_ms(epoch_ms(alert.created_at));
  }
  return response;
}

}  // namespace

void serve(api::Registry& registry) {
  registry.read(list_events);
  registry.read(list_alerts);
}

}  // namespace laisee::events
