#include "api/http_session.h"

#include <fmt/compile.h>

#include <boost/asio/dispatch.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/core/stream_traits.hpp>
#include <boost/beast/http/status.hpp>

#include "api/http_parser.h"

namespace laisee::api {
namespace {

namespace http = boost::beast::http;
using namespace std::chrono_literals;

// Longer than load balancers keep theirs, so that they close first.
constexpr auto kIdleMax = 75s;
// A request has this long from its first byte, and a second more for each kSlowestBytesPerSecond of body.
constexpr auto kRequestWait = 10s;
constexpr std::size_t kSlowestBytesPerSecond = std::size_t{32} * 1024;
constexpr auto kWriteWait = 30s;
constexpr auto kLingerMax = 3s;
constexpr std::size_t kReadBytes = 2048;
constexpr std::size_t kBodyReadBytes = std::size_t{16} * 1024;
constexpr std::size_t kUncountedBytes = 4096;
constexpr std::size_t kBufferedBytesMax = std::size_t{32} << 20;
constexpr std::size_t kLargeBodiesBytesMax = std::size_t{96} << 20;

// Adds to a shared count for as long as it lives.
class Share {
 public:
  explicit Share(std::atomic<std::size_t>& total, std::size_t amount = 0) : total_(total) { set(amount); }
  Share(const Share&) = delete;
  ~Share() { set(0); }

  void set(std::size_t amount) {
    if (amount != amount_) total_ += amount - std::exchange(amount_, amount);
  }

  // False, and holding nothing, if the total would then be past the limit.
  bool try_set(std::size_t amount, std::size_t limit) {
    const bool grows = amount > amount_;
    set(amount);
    if (!grows || total_ <= limit) return true;
    set(0);
    return false;
  }

 private:
  std::atomic<std::size_t>& total_;
  std::size_t amount_ = 0;
};

void append_chunk(std::string& out, std::string_view piece) {
  if (!piece.empty()) out.append(fmt::format("{:x}\r\n", piece.size())).append(piece).append("\r\n");
}

template <class Stream>
class Session final : public HttpExchange, public Timed, public std::enable_shared_from_this<Session<Stream>> {
 public:
  Session(Stream stream, HttpShared& shared)
      : executor_(stream.get_executor()), stream_(std::move(stream)), shared_(shared) {}

  void start() {
    ErrorCode ignored;
    socket().set_option(asio::ip::tcp::no_delay(true), ignored);
    peer = Address::parse(socket().remote_endpoint(ignored).address().to_string());
    peer_text = peer ? peer->text() : "";
    if constexpr (std::same_as<Stream, TlsStream>) {
      encrypted = true;
      deadline = Steady::now() + kRequestWait;
      stream_.async_handshake(asio::ssl::stream_base::server, [self = this->shared_from_this()](ErrorCode error) {
        if (!error) self->next_request();
      });
    } else {
      next_request();
    }
  }

  void respond(std::move_only_function<HttpResponse()> build) override {
    asio::dispatch(executor_, [self = this->shared_from_this(), make = std::move(build)]() mutable {
      self->waiting_ = nullptr;
      self->write_response(make());
    });
  }

  void upgrade(std::shared_ptr<SocketListener> listener) override {
    this->unlink();
    busy_.set(0);
    run_websocket(std::move(stream_), request, std::move(listener), std::move(counted_));
    waiting_ = nullptr;
  }

  void close() override {
    ErrorCode ignored;
    socket().close(ignored);
  }

 private:
  PlainStream& socket() { return boost::beast::get_lowest_layer(stream_); }

  void next_request() {
    parser_.emplace(request);
    busy_.set(0);
    buffered_.set(0);
    large_body_.set(0);
    body_bytes_max_ = kSmallBodyBytes;
    started_.reset();
    if (in_.capacity() > 2 * kReadBytes) in_.shrink_to_fit();
    if (out_.capacity() > kReadBytes) std::string().swap(out_);
    deadline = Steady::now() + kIdleMax;
    parse();
  }

  void parse() {
    while (in_.size() > 0 && !parser_->is_done()) {
      if (!started_) started_ = Steady::now();
      busy_.set(1);
      const bool had_header = parser_->is_header_done();
      ErrorCode error;
      in_.consume(parser_->put(in_.data(), error));
      if (error == http::error::need_more && in_.size() <= HttpParser::kHeaderBytesMax + kBodyReadBytes) break;
      if (const Status checked = check(error); !checked) return reject(checked.error());
      if (!had_header && !parser_->is_done() && in_.size() == 0 && !request.expect.empty()) return invite_body();
    }
    if (parser_->is_done()) {
      close_afterwards_ = !parser_->keep_alive() || parser_->is_http_1_0();
      deadline = Steady::time_point::max();
      waiting_ = this->shared_from_this();
      return shared_.handler.handle(ExchangePtr(waiting_));
    }
    const std::size_t held =
        in_.capacity() + parser_->head_bytes() + (body_bytes_max_ > kSmallBodyBytes ? 0 : request.body.capacity());
    if (started_ && !buffer(held)) return reject(unavailable("too many requests are arriving slowly").error());
    if (started_)
      deadline = *started_ + kRequestWait + std::chrono::seconds(request.body.size() / kSlowestBytesPerSecond);
    read();
  }

  bool buffer(std::size_t bytes) {
    return buffered_.try_set(bytes - std::min(bytes, kUncountedBytes), kBufferedBytesMax);
  }

  Status check(ErrorCode error) {
    if (error == http::error::header_limit || error == http::error::need_more) {
      return refuse(kTooLarge, "the headers may have at most {} bytes", HttpParser::kHeaderBytesMax);
    }
    if (error) return refuse(kInvalidArgument, "the request is not valid HTTP/1.1: {}", error.message());
    const std::size_t size =
        std::max(request.body.size(), parser_->is_header_done() ? parser_->content_length().value_or(0) : 0);
    if (size <= kSmallBodyBytes) return {};
    if (size > body_bytes_max_) body_bytes_max_ = shared_.handler.body_bytes_max(request);
    if (size > body_bytes_max_) return refuse(kTooLarge, "the body may have at most {} bytes", body_bytes_max_);
    // Reading a body takes about three times its size. The largest are served one at a time.
    if (!large_body_.try_set(std::min(3 * size, kLargeBodiesBytesMax * 3 / 4), kLargeBodiesBytesMax))
      return unavailable("too many large bodies are arriving");
    request.body.reserve(size);
    return {};
  }

  void read() {
    const std::size_t size = request.body.size() > kSmallBodyBytes ? kBodyReadBytes : kReadBytes;
    stream_.async_read_some(in_.prepare(size), [self = this->shared_from_this()](ErrorCode error, std::size_t count) {
      if (error) return;
      self->in_.commit(count);
      self->parse();
    });
  }

  void invite_body() {
    out_ = "HTTP/1.1 100 Continue\r\n\r\n";
    write(&Session::parse);
  }

  void reject(const Refusal& refusal) {
    close_afterwards_ = true;
    HttpResponse response = shared_.handler.refusal(request, refusal);
    const bool is_head = request.method == "HEAD";
    // A new parser frees what the request holds.
    parser_.emplace(request);
    if (is_head) request.method = "HEAD";
    large_body_.set(0);
    in_.clear();
    in_.shrink_to_fit();
    write_response(std::move(response));
  }

  void write_response(HttpResponse response) {
    // A read can be asked for again, but the answer to a change must go out.
    if (!buffer(response.body.size()) && request.method == "GET")
      response = shared_.handler.refusal(request, unavailable("too many responses are not being read").error());
    close_afterwards_ |= shared_.draining;
    more_ = std::move(response.more);
    out_.clear();
    fmt::format_to(std::back_inserter(out_), FMT_COMPILE("HTTP/1.1 {} "), response.status);
    out_ += http::obsolete_reason(static_cast<http::status>(response.status));
    out_.append("\r\nContent-Type: ").append(response.content_type).append("\r\n").append(response.headers);
    if (close_afterwards_) out_ += "Connection: close\r\n";
    if (more_) {
      append_chunk(out_ += "Transfer-Encoding: chunked\r\n\r\n", response.body);
    } else {
      fmt::format_to(std::back_inserter(out_), FMT_COMPILE("Content-Length: {}\r\n\r\n"), response.body.size());
      if (request.method != "HEAD") out_ += response.body;
    }
    write(&Session::written);
  }

  void write(void (Session::*then)()) {
    deadline = Steady::now() + kWriteWait;
    asio::async_write(stream_, asio::buffer(out_),
                      [self = this->shared_from_this(), then](ErrorCode error, std::size_t) {
                        if (!error) ((*self).*then)();
                      });
  }

  void written() {
    if (more_) return continue_body();
    if (!close_afterwards_) return next_request();
    busy_.set(0);
    ErrorCode ignored;
    socket().shutdown(PlainStream::shutdown_send, ignored);
    deadline = Steady::now() + kLingerMax;
    linger();
  }

  void continue_body() {
    deadline = Steady::time_point::max();
    waiting_ = this->shared_from_this();
    more_([this](Result<std::string> piece, bool last) {
      asio::post(executor_, [this, next = std::move(piece), last] {
        const auto self = std::exchange(waiting_, nullptr);
        if (!next || last) more_ = nullptr;
        if (!next) return close();
        out_.clear();
        append_chunk(out_, *next);
        if (last) out_ += "0\r\n\r\n";
        write(&Session::written);
      });
    });
  }

  // Closing with input unread would reset the connection, and the client might never see our answer.
  void linger() {
    in_.clear();
    socket().async_read_some(in_.prepare(kReadBytes), [self = this->shared_from_this()](ErrorCode error, std::size_t) {
      if (!error) self->linger();
    });
  }

  asio::io_context::executor_type executor_;
  Stream stream_;
  HttpShared& shared_;
  std::shared_ptr<void> counted_ = std::make_shared<Share>(shared_.connections, 1);
  Share busy_{shared_.busy};
  Share buffered_{shared_.buffered_bytes};
  Share large_body_{shared_.large_body_bytes};
  // Keeps the session alive while no read or write is under way.
  std::shared_ptr<Session> waiting_;
  boost::beast::flat_buffer in_;
  std::optional<HttpParser> parser_;
  std::optional<Steady::time_point> started_;
  std::size_t body_bytes_max_ = 0;
  std::string out_;
  std::function<void(HttpResponse::Deliver)> more_;
  bool close_afterwards_ = false;
};

// Another thread may hold the last reference, but the list and the socket belong to this one.
template <class Stream>
void start_session(Stream stream, HttpShared& shared, TimedList& timed) {
  const auto executor = stream.get_executor();
  const std::shared_ptr<Session<Stream>> session(
      new Session<Stream>(std::move(stream), shared), [executor](Session<Stream>* ended) {
        asio::dispatch(executor, [owned = std::unique_ptr<Session<Stream>>(ended)] {});
      });
  timed.push_back(*session);
  session->start();
}

}  // namespace

void run_http_session(PlainStream socket, HttpShared& shared, TimedList& timed) {
  if (shared.tls) {
    start_session(TlsStream(std::move(socket), *shared.tls), shared, timed);
  } else {
    start_session(std::move(socket), shared, timed);
  }
}

}  // namespace laisee::api
