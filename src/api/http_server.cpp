#include "api/http_server.h"

#include <sys/resource.h>

#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <deque>
#include <thread>

#include "api/http_session.h"
#include "core/log.h"
#include "core/metrics.h"

namespace laisee::api {
namespace {

using namespace std::chrono_literals;
using asio::ip::tcp;

constexpr std::size_t kConnectionsMax = 100'000;
// Kept back from clients, for the database, its files and deliveries.
constexpr std::size_t kReservedDescriptors = 256;

std::size_t connections_allowed() {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
  return std::min<std::size_t>(kConnectionsMax, files.rlim_max - std::min(kReservedDescriptors, files.rlim_max / 2));
}

asio::ssl::context tls_context(const Endpoint& endpoint) {
  asio::ssl::context context(asio::ssl::context::tls_server);
  SSL_CTX_set_min_proto_version(context.native_handle(), TLS1_2_VERSION);
  ErrorCode error;
  context.use_certificate_chain_file(endpoint.certificate_file, error);
  if (!error) context.use_private_key_file(endpoint.key_file, asio::ssl::context::pem, error);
  if (error || SSL_CTX_check_private_key(context.native_handle()) != 1) {
    throw std::runtime_error(fmt::format("--tls-cert {} and --tls-key {} must be a PEM certificate and its key",
                                         endpoint.certificate_file, endpoint.key_file));
  }
  return context;
}

// A thread and the connections that it serves.
struct Loop {
  void sweep() {
    timer.expires_after(1s);
    timer.async_wait([this](ErrorCode /*error*/) {
      const auto now = Steady::now();
      for (Timed& connection : timed) {
        if (connection.deadline < now) connection.close();
      }
      sweep();
    });
  }

  void run() {
    pthread_setname_np(pthread_self(), "http");
    sweep();
    while (!context.stopped()) {
      try {
        context.run();
      } catch (const std::exception& error) {
        log::error("a connection failed", {{"cause", error.what()}});
      }
    }
  }

  TimedList timed;
  asio::io_context context{1};
  asio::steady_timer timer{context};
  std::jthread thread;
};

}  // namespace

struct HttpServer::State {
  State(Endpoint given, std::size_t threads) : endpoint(std::move(given)), loops(threads) {}

  void accept() {
    Loop& loop = loops[accepted++ % loops.size()];
    acceptor.async_accept(loop.context.get_executor(), [this, &loop](ErrorCode error, PlainStream socket) {
      if (!acceptor.is_open()) return;
      if (error) {
        pause.expires_after(50ms);
        return pause.async_wait([this](ErrorCode /*error*/) { accept(); });
      }
      open_connections.Set(static_cast<double>(shared->connections + 1));
      if (shared->connections < connections_max) {
        asio::post(loop.context, [this, &loop, taken = std::move(socket)]() mutable {
          run_http_session(std::move(taken), *shared, loop.timed);
        });
      }
      accept();
    });
  }

  Endpoint endpoint;
  std::optional<asio::ssl::context> tls;
  std::optional<HttpShared> shared;
  std::deque<Loop> loops;
  tcp::acceptor acceptor{loops.front().context};
  asio::steady_timer pause{loops.front().context};
  std::size_t accepted = 0;
  const std::size_t connections_max = connections_allowed();
  prometheus::Gauge& open_connections =
      metrics::gauges("laisee_http_connections", "Open connections when the last one was accepted").Add({});
};

HttpServer::HttpServer(const Endpoint& endpoint, std::size_t threads)
    : state_(std::make_unique<State>(endpoint, threads)) {
  if (!endpoint.certificate_file.empty()) state_->tls = tls_context(endpoint);
  tcp::acceptor& acceptor = state_->acceptor;
  try {
    const tcp::endpoint local = *tcp::resolver(acceptor.get_executor())
                                     .resolve(endpoint.host, std::to_string(endpoint.port), tcp::resolver::passive)
                                     .begin();
    acceptor = tcp::acceptor(acceptor.get_executor(), local);
  } catch (const boost::system::system_error& error) {
    throw std::runtime_error(
        fmt::format("cannot listen on {}: {}; choose another --listen", endpoint.authority(), error.code().message()));
  }
  state_->endpoint.port = acceptor.local_endpoint().port();
}

HttpServer::~HttpServer() {
  for (Loop& loop : state_->loops) loop.context.stop();
}

const Endpoint& HttpServer::endpoint() const { return state_->endpoint; }

void HttpServer::start(HttpHandler& handler) {
  state_->shared.emplace(handler, std::move(state_->tls));
  state_->accept();
  for (Loop& loop : state_->loops) loop.thread = std::jthread([&loop] { loop.run(); });
}

void HttpServer::drain(Millis patience) {
  state_->shared->draining = true;
  asio::post(state_->acceptor.get_executor(), [this] { state_->acceptor.close(); });
  const auto deadline = Steady::now() + patience;
  // The first pause lets a client that is between two requests hear that the connection is closing.
  do {
    std::this_thread::sleep_for(50ms);
  } while (state_->shared->busy > 0 && Steady::now() < deadline);
  for (Loop& loop : state_->loops) {
    loop.context.stop();
    loop.thread.join();
  }
}

}  // namespace laisee::api
