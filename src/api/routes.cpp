#include "api/routes.h"

#include <boost/url/parse.hpp>
#include <ranges>

#include "core/ensure.h"

namespace laisee::api {
namespace {

Route make_route(const Operation& operation, std::string_view method, const std::string& path, Audience audience,
                 std::string right) {
  Route route{std::string(method), path, {}, &operation, audience, std::move(right), !path.starts_with("/api/v1/")};
  ensure(audience == Audience::player || audience == Audience::anyone || !route.right.empty(),
         "a server or admin route names its right");
  for (const auto segment : std::views::split(std::string_view(path).substr(1), '/')) {
    route.segments.emplace_back(segment.begin(), segment.end());
  }
  return route;
}

}  // namespace

std::vector<Route> routes_of(const Operation& operation) {
  const v1::Operation& options = *operation.options;
  std::vector<Route> routes;
  for (const std::string& text : options.route()) {
    const std::string method = text.substr(0, text.find(' '));
    const std::string path = text.substr(method.size() + 1);
    if (path.starts_with("/api/v1/server/")) {
      routes.push_back(make_route(operation, method, path, Audience::backend, options.server_right()));
    } else if (path.starts_with("/api/v1/admin/")) {
      routes.push_back(make_route(operation, method, path, options.open() ? Audience::anyone : Audience::admin,
                                  options.admin_right()));
    } else {
      routes.push_back(make_route(operation, method, path, Audience::player, ""));
      const std::string rest = path.substr(std::string_view(path.starts_with("/api/v1/") ? "/api/v1" : "/api").size());
      routes.push_back(
          make_route(operation, method, "/api/v1/server/users/{user_id}" + rest, Audience::backend, "players"));
    }
  }
  return routes;
}

std::vector<Route> routes_of(const std::vector<Operation>& operations) {
  std::vector<Route> routes;
  for (const Operation& operation : operations) std::ranges::move(routes_of(operation), std::back_inserter(routes));
  return routes;
}

std::string_view field_of(std::string_view segment) {
  return segment.starts_with('{') ? segment.substr(1, segment.size() - 2) : std::string_view{};
}

Result<Caller> admit(Authenticator& authenticator, const Credentials& credentials, const Route& route) {
  if (!authenticator.is_current()) return unavailable("the keys could not be refreshed");
  Result<Caller> caller = authenticator.authenticate(credentials, route.audience);
  if (caller && !route.right.empty() && !caller->has_right(route.right)) {
    return refuse(kForbidden, "this needs the right \"{}\", which your key or role lacks", route.right);
  }
  return caller;
}

Router::Router(const std::vector<Operation>& operations) : routes_(routes_of(operations)) {
  for (const Route& route : routes_) {
    ensure(route.operation->handler != nullptr, "every RPC has a handler");
    Node* node = &root_;
    for (const std::string& segment : route.segments)
      node = &node->children[field_of(segment).empty() ? segment : "{}"];
    ensure(std::ranges::count(node->routes, route.method, &Route::method) == 0, "no two operations share a route");
    node->routes.push_back(&route);
  }
}

const Route* Router::search(const Node& node, std::string_view method, std::span<const std::string> segments,
                            bool& path_exists) {
  if (segments.empty()) {
    path_exists |= !node.routes.empty();
    const auto found = std::ranges::find(node.routes, method, &Route::method);
    return found == node.routes.end() ? nullptr : *found;
  }
  for (const std::string_view key : {std::string_view(segments.front()), std::string_view("{}")}) {
    const auto child = node.children.find(key);
    if (child == node.children.end() || segments.front().empty()) continue;
    if (const Route* route = search(child->second, method, segments.subspan(1), path_exists)) return route;
  }
  return nullptr;
}

Result<const Route*> Router::find(std::string_view method, std::span<const std::string> segments) const {
  bool path_exists = false;
  if (const Route* route = search(root_, method, segments, path_exists)) return route;
  if (path_exists) return refuse(kMethodNotAllowed, "this path does not take that method: see /openapi.json");
  return refuse(kNotFound, "there is no such route: see /openapi.json");
}

Result<Target> Router::resolve(std::string_view method, std::string_view path_and_query) const {
  const auto url = boost::urls::parse_origin_form(path_and_query);
  if (!url) return refuse(kInvalidArgument, "the URL is not valid: percent-encode the ids in its path and query");
  Target target;
  for (const auto segment : url->encoded_segments()) {
    target.segments.push_back(segment.decoded_size() == segment.size() ? std::string(segment) : segment.decode());
  }
  const auto route = find(method, {target.segments.data(), target.segments.size()});
  LAISEE_TRY(route);
  target.route = *route;
  for (const auto parameter : url->encoded_params()) {
    if (!parameter.value.empty())
      target.query.emplace_back(parameter.key.decode(), parameter.value.decode({true, false, false}));
  }
  return target;
}

Status read_request(pb::Message& request, Sender sender, const Target& target, std::string& body) {
  const Shape& shape = *target.route->operation->request_shape;
  RequestReader reader(request, sender);
  if (shape.file != nullptr) {
    request.GetReflection()->SetString(&request, shape.file->descriptor, std::move(body));
  } else {
    LAISEE_TRY(reader.read_json(body));
  }
  for (const auto& [name, text] : target.query) LAISEE_TRY(reader.read_text(name, text));
  for (std::size_t i = 0; i < target.segments.size(); ++i) {
    // A backend's twin route names a user even where the answer is the same for all.
    const std::string_view name = field_of(target.route->segments[i]);
    if (!name.empty() && shape.member(name) != nullptr) LAISEE_TRY(reader.read_text(name, target.segments[i]));
  }
  return {};
}

}  // namespace laisee::api
