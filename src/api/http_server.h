#pragma once

#include "api/http.h"

namespace laisee::api {

// Listens, and spreads connections over its threads.
class HttpServer {
 public:
  // Takes the port, but accepts nothing until `start`. Throws if it cannot.
  HttpServer(const Endpoint& endpoint, std::size_t threads);
  ~HttpServer();

  // With the port that was chosen, if it was given as 0.
  [[nodiscard]] const Endpoint& endpoint() const;

  void start(HttpHandler& handler);
  // Takes no more connections, waits until the requests under way are answered or the time is up,
  // and stops the threads.
  void drain(Millis patience);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace laisee::api
