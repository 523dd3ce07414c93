#pragma once

#include <atomic>
#include <boost/asio/ssl/context.hpp>
#include <boost/intrusive/list.hpp>

#include "api/streams.h"

namespace laisee::api {

// What the sessions of a server share.
struct HttpShared {
  HttpShared(HttpHandler& served_by, std::optional<asio::ssl::context> context)
      : handler(served_by), tls(std::move(context)) {}

  HttpHandler& handler;
  std::optional<asio::ssl::context> tls;
  std::atomic<bool> draining = false;
  std::atomic<std::size_t> connections = 0;
  // Requests that have begun to arrive and are not answered yet.
  std::atomic<std::size_t> busy = 0;
  // Memory that requests and responses hold beyond each connection's first few kilobytes...
  std::atomic<std::size_t> buffered_bytes = 0;
  // ...and, apart, what is set aside for large bodies, which only trusted callers may send.
  std::atomic<std::size_t> large_body_bytes = 0;
};

// A connection that its thread closes at a deadline. One sweep a second costs less than a timer for each read.
class Timed : public boost::intrusive::list_base_hook<boost::intrusive::link_mode<boost::intrusive::auto_unlink>> {
 public:
  virtual ~Timed() = default;
  virtual void close() = 0;

  Steady::time_point deadline = Steady::time_point::max();
};

using TimedList = boost::intrusive::list<Timed, boost::intrusive::constant_time_size<false>>;

// Serves the connection's requests, one at a time, until it closes. Call on the socket's thread,
// which must own `timed`.
void run_http_session(PlainStream socket, HttpShared& shared, TimedList& timed);

}  // namespace laisee::api
