#include "api/request_reader.h"
#include "api/validate.h"
#include "core/metrics.h"
#include "delivery/audience.h"
#include "delivery/delivery.h"
#include "events/events.h"
#include "rooms/rooms.h"

namespace laisee::delivery {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kTopicsMax = 50;
constexpr int kWaitingCommandsMax = 200;
constexpr auto kAuthenticateWithin = 10s;
constexpr auto kCheckEvery = 500ms;
// Events from other nodes are found by looking.
constexpr auto kLookEvery = 50ms;

void tell_refusal(const Viewer& viewer, const Refusal& refusal) {
  v1::StreamReply reply;
  reply.set_type("error");
  reply.set_code(std::string(refusal.code.name));
  reply.set_message(refusal.message);
  viewer.tell(reply);
}

// The node's WebSocket viewers. All that concerns them happens on one thread, in the order that it came.
class Hub {
 public:
  Hub(api::Authenticator& authenticator, store::Store& store)
      : authenticator_(authenticator),
        store_(store),
        worker_(store, {"stream", [this] { return advance(); }, kLookEvery, {&events::heads}}) {}

  // Thread-safe.
  void post(std::function<void()> task) {
    const std::lock_guard lock(mutex_);
    tasks_.push_back(std::move(task));
    worker_.wake();
  }

  void open(const std::shared_ptr<Viewer>& viewer) {
    viewers_.insert(viewer);
    if (!viewer->token.empty()) carry_out(*viewer, authenticate(*viewer, viewer->token, viewer->app_code));
  }

  void close(const std::shared_ptr<Viewer>& viewer) {
    leave_topics(*viewer);
    viewers_.erase(viewer);
  }

  void receive(Viewer& viewer, std::string_view text) {
    try {
      carry_out(viewer, obey(viewer, text));
    } catch (const store::DatabaseError& error) {
      tell_refusal(viewer, unavailable(error.what()).error());
    }
  }

 private:
  bool advance() {
    std::unique_lock lock(mutex_);
    const auto tasks = std::exchange(tasks_, {});
    lock.unlock();
    for (const auto& task : tasks) task();

    const bool checking = Steady::now() >= check_at_;
    if (checking) check_tokens();
    std::erase_if(audiences_, [](const auto& audience) { return audience.second.empty(); });
    if (audiences_.empty()) return false;
    return store_.read([&](store::Reader& reader) {
      bool more = false;
      for (auto& [app, audience] : audiences_) {
        if (checking) audience.check_members(reader);
        more |= audience.catch_up(reader);
      }
      return more;
    });
  }

  void carry_out(Viewer& viewer, const Result<v1::StreamReply>& outcome) {
    if (outcome) return viewer.tell(*outcome);
    tell_refusal(viewer, outcome.error());
    if (outcome.error().code != kUnauthenticated) return;
    leave_topics(viewer);
    viewer.caller.reset();
    viewer.close(kUnauthenticated);
  }

  Result<v1::StreamReply> obey(Viewer& viewer, std::string_view text) {
    v1::StreamCommand command;
    LAISEE_TRY(api::RequestReader(command, api::Sender::player).read_json(text));
    LAISEE_TRY(api::validate(command));
    if (command.type() == "auth")
      return authenticate(viewer, command.token(), command.app_code().empty() ? viewer.app_code : command.app_code());
    if (!viewer.caller) return refuse(kUnauthenticated, R"(send {{"type":"auth","token":...}} first)");
    const Result<Topic> topic = topic_of(command, viewer.caller->player);
    LAISEE_TRY(topic);
    if (command.type() == "subscribe") return subscribe(viewer, *topic);
    if (viewer.topics.contains(*topic)) audiences_.at(viewer.caller->app).remove(viewer, *topic);
    return reply_about("unsubscribed", *topic);
  }

  Result<v1::StreamReply> authenticate(Viewer& viewer, const std::string& token, const std::string& app_code) {
    const Result<api::Caller> caller = authenticator_.authenticate({token, app_code}, api::Audience::player);
    LAISEE_TRY(caller);
    if (viewer.caller && (viewer.caller->app != caller->app || viewer.caller->player.user != caller->player.user)) {
      return refuse(kForbidden, "a connection stays with one player: open another");
    }
    if (viewer.caller && viewer.caller->player.region != caller->player.region) {
      for (const Topic& topic : std::set(viewer.topics)) {
        if (topic.kind != Topic::Kind::region) continue;
        audiences_.at(caller->app).remove(viewer, topic);
        viewer.tell(reply_about("unsubscribed", topic));
      }
    }
    viewer.caller = *caller;
    viewer.token = token;
    viewer.app_code = app_code;
    v1::StreamReply reply;
    reply.set_type("authenticated");
    return reply;
  }

  static Result<Topic> topic_of(const v1::StreamCommand& command, const api::Player& player) {
    if (command.topic() == "rewards") return Topic{Topic::Kind::rewards, raw(player.user)};
    if (command.topic() == "room" && !command.room_id().empty()) return Topic{Topic::Kind::room, 0, command.room_id()};
    if (command.topic() != "region")
      return refuse(kInvalidArgument, "topic must be region, rewards, or room with a room_id");
    if (player.region != 0 && command.region_id() != 0 && command.region_id() != player.region) {
      return refuse(kForbidden, "this player's token is for region {}", player.region);
    }
    return Topic{Topic::Kind::region, player.region != 0 ? player.region : command.region_id()};
  }

  Result<v1::StreamReply> subscribe(Viewer& viewer, const Topic& topic) {
    if (viewer.topics.size() >= kTopicsMax && !viewer.topics.contains(topic)) {
      return refuse(kRateLimited, "a connection may have at most {} subscriptions", kTopicsMax);
    }
    const AppId app = viewer.caller->app;
    if (topic.kind == Topic::Kind::room || !audiences_.contains(app)) {
      const Status admitted = store_.read([&](store::Reader& reader) -> Status {
        if (topic.kind == Topic::Kind::room)
          LAISEE_TRY(rooms::enter(reader, app, topic.room_id, viewer.caller->player.user));
        audiences_.try_emplace(app, app, reader);
        return {};
      });
      LAISEE_TRY(admitted);
    }
    audiences_.at(app).add(viewer, topic);
    return reply_about("subscribed", topic);
  }

  void leave_topics(Viewer& viewer) {
    while (!viewer.topics.empty()) audiences_.at(viewer.caller->app).remove(viewer, *viewer.topics.begin());
  }

  void check_tokens() {
    check_at_ = Steady::now() + kCheckEvery;
    gauge_.Set(static_cast<double>(viewers_.size()));
    for (const auto& viewer : viewers_) {
      if (!viewer->caller && Steady::now() < viewer->connected_at + kAuthenticateWithin) continue;
      const auto caller = authenticator_.authenticate({viewer->token, viewer->app_code}, api::Audience::player);
      if (!caller) carry_out(*viewer, std::unexpected(caller.error()));
    }
  }

  api::Authenticator& authenticator_;
  store::Store& store_;
  std::mutex mutex_;
  std::vector<std::function<void()>> tasks_;
  std::set<std::shared_ptr<Viewer>> viewers_;
  std::map<AppId, Audience> audiences_;
  Steady::time_point check_at_;
  prometheus::Gauge& gauge_ = metrics::gauges("laisee_stream_viewers", "Open WebSocket connections").Add({});
  store::Worker worker_;
};

class Listener final : public api::SocketListener, public std::enable_shared_from_this<Listener> {
 public:
  Listener(Hub& hub, const api::HttpRequest& request) : hub_(hub) {
    viewer_->token = request.bearer();
    viewer_->app_code = request.app_code;
  }

  void opened(std::shared_ptr<api::Socket> socket) override {
    viewer_->socket = socket;
    hub_.post([&hub = hub_, viewer = viewer_] { hub.open(viewer); });
  }

  void received(std::string_view text) override {
    if (waiting_ >= kWaitingCommandsMax) return viewer_->close(kRateLimited);
    ++waiting_;
    hub_.post([self = shared_from_this(), command = std::string(text)] {
      --self->waiting_;
      self->hub_.receive(*self->viewer_, command);
    });
  }

  void closed() override {
    hub_.post([&hub = hub_, viewer = viewer_] { hub.close(viewer); });
  }

 private:
  Hub& hub_;
  std::shared_ptr<Viewer> viewer_ = std::make_shared<Viewer>();
  std::atomic<int> waiting_ = 0;
};

}  // namespace

void serve_stream(api::HttpFront& front, api::Authenticator& authenticator, store::Store& store) {
  front.mount(
      "/api/v1/stream", [&, hub = std::make_shared<Hub>(authenticator, store)](const api::ExchangePtr& exchange) {
        const api::HttpRequest& request = exchange->request;
        if (request.websocket_key.empty())
          return front.reject(exchange, {kInvalidArgument, "this route is a WebSocket"});
        if (!request.authorization.empty()) {
          const auto caller = authenticator.authenticate({request.bearer(), request.app_code}, api::Audience::player);
          if (!caller) return front.reject(exchange, caller.error());
        }
        exchange->upgrade(std::make_shared<Listener>(*hub, request));
      });
}

}  // namespace laisee::delivery
