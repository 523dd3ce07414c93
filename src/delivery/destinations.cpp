#include "api/messages.h"
#include "delivery/delivery.h"
#include "delivery/sender.h"
#include "delivery/signing.h"
#include "events/events.h"

namespace laisee::delivery {
namespace {

// Each has a thread or two on every node.
constexpr std::size_t kDestinationsMax = 20;

Id id_of(const std::string& text) { return parse_id(kDestinationPrefix, text).value_or(Id{}); }

Result<Destination> find_destination(store::RowSource& source, AppId app, const std::string& id) {
  const Destination* stored = source.find(destinations, {app, id_of(id)});
  if (stored == nullptr) return refuse(kNotFound, "there is no destination with this destination_id");
  return *stored;
}

v1::DestinationResponse respond_with(const Destination& destination) {
  v1::DestinationResponse response;
  *response.mutable_destination() = api::unpack<v1::Destination>(destination.settings);
  return response;
}

v1::Destination describe(store::Reader& reader, const Destination& destination) {
  auto described = api::unpack<v1::Destination>(destination.settings);
  if (takes_events(described)) {
    described.set_lag(events::head_of(reader, destination.app).last_number -
                      reader.find(progress, {destination.id})->last_number);
  }
  described.set_failure_count(reader.number(
      {"SELECT COUNT(*) FROM delivery_failures WHERE destination_id = ? AND attempts > 0", {destination.id}}));
  return described;
}

// The lock on the head puts an app's changes in one order, and fixes where a new destination starts.
void want_destinations(store::Wants& wants, AppId app) {
  wants.add(events::heads, {app});
  wants.add_range(destinations, {app});
}

void save(store::Txn& txn, Destination destination) {
  destination.revision = txn.new_id();
  txn.put(events::heads, events::head_of(txn, destination.app));
  txn.put(destinations, std::move(destination));
}

// Checks the settings, and moves them and their secret into the row.
Status configure(store::Txn& txn, Destination& destination, v1::Destination settings, const AddressGuard& guard) {
  if (!settings.secret().empty()) {
    if (settings.kind() == "webhook")
      return refuse(kInvalidArgument, "a webhook's secret is made by laisee: leave it out");
    if (!std::ranges::all_of(settings.secret(), [](char c) { return c >= ' ' && c <= '~'; }))
      return refuse(kInvalidArgument, "secret must be printable ASCII");
    destination.sealed_secret = txn.keys().seal(settings.secret());
  }
  settings.clear_secret();
  LAISEE_TRY(complete_settings(settings, !destination.sealed_secret.empty(), guard));
  for (const Destination* other : txn.range(destinations, {destination.app})) {
    const auto theirs = api::unpack<v1::Destination>(other->settings);
    const auto shared = std::ranges::find_first_of(settings.payout_assets(), theirs.payout_assets());
    if (other->id == destination.id || shared == settings.payout_assets().end()) continue;
    return refuse(kInvalidArgument, "payouts of {} already go to {}", *shared, theirs.destination_id());
  }
  if (!settings.paused()) settings.clear_paused_reason();
  destination.settings = api::pack(settings);
  return {};
}

struct CreateDestination : api::Write<v1::CreateDestinationRequest, v1::DestinationResponse> {
  AddressGuard guard;

  void want(store::Wants& wants) const { want_destinations(wants, call.app()); }

  Result<Response> run(store::Txn& txn) const {
    if (txn.range(destinations, {call.app()}).size() >= kDestinationsMax)
      return refuse(kInvalidArgument, "an app may have at most {} destinations", kDestinationsMax);
    Destination destination{.app = call.app(), .id = txn.new_id()};
    v1::Destination settings = api::writable_fields(request.destination());
    settings.set_destination_id(format_id(kDestinationPrefix, destination.id));
    settings.set_created_at_ms(epoch_ms(txn.now()));
    LAISEE_TRY(configure(txn, destination, settings, guard));
    Response response = respond_with(destination);
    if (settings.kind() == "webhook") {
      response.mutable_destination()->set_secret(new_webhook_secret());
      destination.sealed_secret = txn.keys().seal(response.destination().secret());
    }
    txn.insert(progress, {destination.id, events::head_of(txn, call.app()).last_number});
    save(txn, std::move(destination));
    return response;
  }
};

struct UpdateDestination : api::Write<v1::UpdateDestinationRequest, v1::DestinationResponse> {
  AddressGuard guard;

  void want(store::Wants& wants) const {
    want_destinations(wants, call.app());
    wants.add(progress, {id_of(request.destination().destination_id())});
  }

  Result<Response> run(store::Txn& txn) {
    Result<Destination> destination = find_destination(txn, call.app(), request.destination().destination_id());
    LAISEE_TRY(destination);
    const auto old = api::unpack<v1::Destination>(destination->settings);
    note_before(old);
    v1::Destination settings = old;
    LAISEE_TRY(api::apply_update(request, request.destination(), settings));
    if (settings.kind() != old.kind()) return refuse(kInvalidArgument, "kind cannot change: add another destination");
    LAISEE_TRY(configure(txn, *destination, settings, guard));
    if (!takes_events(old)) txn.put(progress, {destination->id, events::head_of(txn, call.app()).last_number});
    save(txn, *destination);
    return respond_with(*destination);
  }
};

// The base of the commands on one destination that their request names.
template <class Request, class Response>
struct OnDestination : api::Write<Request, Response> {
  void want(store::Wants& wants) const { want_destinations(wants, this->call.app()); }
  Result<Destination> find(store::Txn& txn) const {
    return find_destination(txn, this->call.app(), this->request.destination_id());
  }
};

// Its failures are left to the pruning.
struct DeleteDestination : OnDestination<v1::DeleteDestinationRequest, v1::DestinationResponse> {
  void want(store::Wants& wants) const {
    OnDestination::want(wants);
    wants.add(progress, {id_of(request.destination_id())});
  }

  Result<Response> run(store::Txn& txn) {
    const Result<Destination> destination = find(txn);
    LAISEE_TRY(destination);
    note_before(respond_with(*destination).destination());
    txn.erase(destinations, {destination->app, destination->id});
    txn.erase(progress, {destination->id});
    return respond_with(*destination);
  }
};

struct RotateSecret : OnDestination<v1::RotateSecretRequest, v1::DestinationResponse> {
  Result<Response> run(store::Txn& txn) const {
    Result<Destination> destination = find(txn);
    LAISEE_TRY(destination);
    Response response = respond_with(*destination);
    if (response.destination().kind() != "webhook")
      return refuse(kInvalidArgument, "only a webhook's secret is rotated: for others, PUT the new one");
    response.mutable_destination()->set_secret(new_webhook_secret());
    destination->sealed_old_secret =
        std::exchange(destination->sealed_secret, txn.keys().seal(response.destination().secret()));
    destination->rotated_at = txn.now();
    save(txn, *destination);
    return response;
  }
};

// A test goes the way of a retry, so that it reaches this destination alone.
struct TestDestination : OnDestination<v1::TestDestinationRequest, v1::TestDestinationResponse> {
  Result<Response> run(store::Txn& txn) const {
    const Result<Destination> destination = find(txn);
    LAISEE_TRY(destination);
    if (respond_with(*destination).destination().kind() == "grpc")
      return refuse(kInvalidArgument, "a gRPC destination takes only real payouts");
    v1::Event event;
    event.set_event_id(format_id("evt_", txn.new_id()));
    event.set_event_type("test");
    event.set_created_at_ms(epoch_ms(txn.now()));
    if (request.region_id() != 0) event.set_region_id(request.region_id());
    txn.insert(failures, {destination->id, event.event_id(), api::pack(event), 0, "", {}, txn.now(), txn.now()});
    save(txn, *destination);
    Response response;
    response.set_event_id(event.event_id());
    return response;
  }
};

struct ReplayFailures : OnDestination<v1::ReplayFailuresRequest, v1::ReplayFailuresResponse> {
  void want(store::Wants& wants) const {
    OnDestination::want(wants);
    wants.add(failures, {id_of(request.destination_id()), request.event_id()});
  }

  Result<Response> run(store::Txn& txn) const {
    Result<Destination> destination = find(txn);
    LAISEE_TRY(destination);
    if (request.event_id().empty()) {
      destination->replay_before = txn.now();
    } else if (const Failure* stored = txn.find(failures, {destination->id, request.event_id()})) {
      Failure failure = *stored;
      failure.due_at = txn.now();
      txn.put(failures, std::move(failure));
    } else {
      return refuse(kNotFound, "this destination has no failure with this event_id");
    }
    save(txn, *destination);
    return Response{};
  }
};

Result<v1::DestinationResponse> get_destination(const api::Call& call, const v1::GetDestinationRequest& request,
                                                store::Reader& reader) {
  const Result<Destination> destination = find_destination(reader, call.app(), request.destination_id());
  LAISEE_TRY(destination);
  v1::DestinationResponse response;
  *response.mutable_destination() = describe(reader, *destination);
  return response;
}

Result<v1::ListDestinationsResponse> list_destinations(const api::Call& call,
                                                       const v1::ListDestinationsRequest& request,
                                                       store::Reader& reader) {
  v1::ListDestinationsResponse response;
  const auto all = reader.range(destinations, {call.app()});
  for (const Destination* destination : api::Page(request.paging()).slice(all, *response.mutable_paging()))
    *response.add_items() = describe(reader, *destination);
  return response;
}

Result<v1::ListFailuresResponse> list_failures(const api::Call& call, const v1::ListFailuresRequest& request,
                                               store::Reader& reader) {
  const Result<Destination> destination = find_destination(reader, call.app(), request.destination_id());
  LAISEE_TRY(destination);
  v1::ListFailuresResponse response;
  const store::Sql where("WHERE destination_id = ? AND attempts > 0", {destination->id});
  for (const Failure& failure :
       api::Page(request.paging()).select(reader, failures, where, "event_id DESC", *response.mutable_paging())) {
    v1::Failure& item = *response.add_items();
    *item.mutable_event() = api::unpack<v1::Event>(failure.event);
    item.set_status(failure.due_at == Instant{} ? "failed" : "retrying");
    item.set_attempts(static_cast<std::int32_t>(failure.attempts));
    item.set_reason(failure.reason);
    item.set_last_attempt_at_ms(epoch_ms(failure.last_attempt_at));
    item.set_next_attempt_at_ms(epoch_ms(failure.due_at));
  }
  return response;
}

}  // namespace

std::int64_t count_failures(store::Reader& reader, AppId app) {
  return reader.number(
      {"SELECT COUNT(*) FROM destinations d JOIN delivery_failures f ON f.destination_id = d.id WHERE d.app = ? AND "
       "f.attempts > 0",
       {app}});
}

void serve(api::Registry& registry, AddressGuard guard) {
  registry.write<CreateDestination>(guard);
  registry.write<UpdateDestination>(guard);
  registry.write<DeleteDestination>();
  registry.write<RotateSecret>();
  registry.write<TestDestination>();
  registry.write<ReplayFailures>();
  registry.read(get_destination);
  registry.read(list_destinations);
  registry.read(list_failures);
}

}  // namespace laisee::delivery
