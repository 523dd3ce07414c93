#include <boost/asio/post.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/websocket/ssl.hpp>
#include <boost/beast/websocket/stream.hpp>
#include <list>

#include "api/streams.h"

namespace laisee::api {
namespace {

namespace beast = boost::beast;
namespace websocket = beast::websocket;

constexpr std::size_t kIncomingBytesMax = 4096;
constexpr std::size_t kBacklogBytesMax = std::size_t{512} * 1024;
constexpr std::chrono::seconds kHandshakeWait{10};
// A ping goes out after half of it.
constexpr std::chrono::seconds kSilenceMax{60};

template <class Stream>
class WebSocket final : public Socket, public std::enable_shared_from_this<WebSocket<Stream>> {
 public:
  WebSocket(Stream stream, std::shared_ptr<SocketListener> listener, std::shared_ptr<void> lease)
      : executor_(stream.get_executor()),
        socket_(std::move(stream)),
        listener_(std::move(listener)),
        lease_(std::move(lease)) {}

  void accept(const HttpRequest& request) {
    socket_.set_option(websocket::stream_base::timeout{kHandshakeWait, kSilenceMax, true});
    socket_.read_message_max(kIncomingBytesMax);
    socket_.auto_fragment(false);
    websocket::request_type upgrade{beast::http::verb::get, "/", 11};
    upgrade.set(beast::http::field::host, "laisee");
    upgrade.set(beast::http::field::connection, "upgrade");
    upgrade.set(beast::http::field::upgrade, "websocket");
    upgrade.set(beast::http::field::sec_websocket_key, request.websocket_key);
    upgrade.set(beast::http::field::sec_websocket_version, request.websocket_version);
    socket_.async_accept(upgrade, [self = this->shared_from_this()](ErrorCode error) {
      if (error) return;
      self->listener_->opened(self);
      self->read();
    });
  }

  void send(std::shared_ptr<const std::string> text) override {
    asio::post(executor_, [self = this->shared_from_this(), message = std::move(text)] {
      if (self->close_reason_) return;
      self->backlog_bytes_ += message->size();
      if (self->backlog_bytes_ > kBacklogBytesMax) return self->drop();
      self->backlog_.push_back(message);
      if (self->backlog_.size() == 1) self->write();
    });
  }

  void close(std::string reason) override {
    asio::post(executor_, [self = this->shared_from_this(), why = std::move(reason)] {
      if (self->close_reason_) return;
      self->close_reason_ = why;
      if (self->backlog_.empty()) self->write();
    });
  }

 private:
  void read() {
    socket_.async_read(incoming_, [self = this->shared_from_this()](ErrorCode error, std::size_t size) {
      if (error) {
        self->drop();
        return std::exchange(self->listener_, nullptr)->closed();
      }
      self->listener_->received({static_cast<const char*>(self->incoming_.data().data()), size});
      self->incoming_.clear();
      self->incoming_.shrink_to_fit();
      self->read();
    });
  }

  void write() {
    if (!backlog_.empty()) {
      socket_.async_write(asio::buffer(*backlog_.front()),
                          [self = this->shared_from_this()](ErrorCode error, std::size_t size) {
                            if (error) return self->drop();
                            self->backlog_bytes_ -= size;
                            self->backlog_.pop_front();
                            self->write();
                          });
    } else if (close_reason_) {
      socket_.async_close({websocket::close_code::policy_error, *close_reason_},
                          [self = this->shared_from_this()](ErrorCode) {});
    }
  }

  void drop() {
    close_reason_ = "";
    ErrorCode ignored;
    beast::get_lowest_layer(socket_).close(ignored);
  }

  asio::io_context::executor_type executor_;
  websocket::stream<Stream, false> socket_;
  std::shared_ptr<SocketListener> listener_;
  std::shared_ptr<void> lease_;
  beast::flat_buffer incoming_;
  std::list<std::shared_ptr<const std::string>> backlog_;
  std::size_t backlog_bytes_ = 0;
  std::optional<std::string> close_reason_;
};

}  // namespace

template <class Stream>
void run_websocket(Stream stream, const HttpRequest& request, std::shared_ptr<SocketListener> listener,
                   std::shared_ptr<void> lease) {
  std::make_shared<WebSocket<Stream>>(std::move(stream), std::move(listener), std::move(lease))->accept(request);
}

template void run_websocket(PlainStream, const HttpRequest&, std::shared_ptr<SocketListener>, std::shared_ptr<void>);
template void run_websocket(TlsStream, const HttpRequest&, std::shared_ptr<SocketListener>, std::shared_ptr<void>);

}  // namespace laisee::api
