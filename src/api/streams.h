#pragma once

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/ssl/ssl_stream.hpp>

#include "api/http.h"

// The connections that HTTP and WebSocket share.
namespace laisee::api {

namespace asio = boost::asio;
using ErrorCode = boost::system::error_code;
using PlainStream = asio::basic_stream_socket<asio::ip::tcp, asio::io_context::executor_type>;
using TlsStream = boost::beast::ssl_stream<PlainStream>;

// Completes the handshake that `request` began, and serves the WebSocket until it closes.
// `lease` is held until then.
template <class Stream>
void run_websocket(Stream stream, const HttpRequest& request, std::shared_ptr<SocketListener> listener,
                   std::shared_ptr<void> lease);

}  // namespace laisee::api
