#pragma once

#include <boost/container/small_vector.hpp>

#include "api/call.h"
#include "api/request_reader.h"

namespace laisee::api {

// One way to call an operation over HTTP.
struct Route {
  std::string method;
  // With "{field}" for a segment that fills a field.
  std::string path;
  std::vector<std::string> segments;
  const Operation* operation;
  Audience audience;
  // Empty if it needs none.
  std::string right;
  // Whether a success is the bare object, without the envelope.
  bool bare = false;
};

// The routes that the contract gives the operation, and the backend's twin of each player route.
std::vector<Route> routes_of(const Operation& operation);
std::vector<Route> routes_of(const std::vector<Operation>& operations);

// The field that a segment such as "{room_id}" fills; empty for a literal one.
std::string_view field_of(std::string_view segment);

// Checks the caller's credentials and right for a route.
Result<Caller> admit(Authenticator& authenticator, const Credentials& credentials, const Route& route);

// A request's route, and its URL taken apart.
struct Target {
  const Route* route = nullptr;
  boost::container::small_vector<std::string, 8> segments;
  std::vector<std::pair<std::string, std::string>> query;
};

// Fills the request from its URL and its body. A body that is a file is moved.
Status read_request(pb::Message& request, Sender sender, const Target& target, std::string& body);

class Router {
 public:
  explicit Router(const std::vector<Operation>& operations);

  // Where a literal segment and a field both fit, the literal wins.
  [[nodiscard]] Result<Target> resolve(std::string_view method, std::string_view path_and_query) const;
  [[nodiscard]] const std::vector<Route>& routes() const { return routes_; }

 private:
  struct Node {
    // A field's key is "{}".
    std::map<std::string, Node, std::less<>> children;
    std::vector<const Route*> routes;
  };

  [[nodiscard]] Result<const Route*> find(std::string_view method, std::span<const std::string> segments) const;
  static const Route* search(const Node& node, std::string_view method, std::span<const std::string> segments,
                             bool& path_exists);

  std::vector<Route> routes_;
  Node root_;
};

}  // namespace laisee::api
