#include "api/openapi.h"

#include <boost/algorithm/string.hpp>
#include <boost/json/serialize.hpp>

namespace laisee::api {
namespace {

using boost::json::array;
using boost::json::object;
using Descriptor = pb::FieldDescriptor;

object typed(std::string_view type) { return {{"type", type}}; }
object reference(const std::string& name) { return {{"$ref", "#/components/schemas/" + name}}; }
object content(std::string_view media_type, const object& schema) { return {{media_type, object{{"schema", schema}}}}; }

object envelope(const object& data) {
  return {
      {"type", "object"},
      {"required", array{"code", "message", "request_id", "data"}},
      {"properties",
       object{
           {"code", typed("string")}, {"message", typed("string")}, {"request_id", typed("string")}, {"data", data}}}};
}

class Document {
 public:
  // The descriptors that are compiled in have no comments, so these come from the embedded ones.
  Document() {
    for (const auto& file : contract_files().file()) {
      for (const auto& location : file.source_code_info().location()) {
        const auto& path = location.path();
        if (path.size() != 4 || path[2] != 2 || !location.has_leading_comments()) continue;
        const bool in_service = path[0] == pb::FileDescriptorProto::kServiceFieldNumber;
        const std::string name =
            in_service ? file.service(path[1]).name() + "." + file.service(path[1]).method(path[3]).name()
                       : file.message_type(path[1]).name() + "." + file.message_type(path[1]).field(path[3]).name();
        comments_[file.package() + "." + name] =
            boost::trim_copy(boost::erase_all_copy(location.leading_comments(), "\n"));
      }
    }
    schemas_["Error"] = envelope({{"type", "object"}, {"nullable", true}});
  }

  void add(const Route& route) {
    const pb::MethodDescriptor& method = *route.operation->method;
    const char* caller = std::array{"player", "backend", "operator", "anyone"}[raw(route.audience)];
    const std::string id = fmt::format("{}{}", caller, method.name());
    const int uses = ++id_uses_[id];
    object operation{{"operationId", uses == 1 ? id : id + std::to_string(uses)},
                     {"summary", comments_[method.full_name()]},
                     {"tags", array{method.service()->name()}},
                     {"x-caller", caller},
                     {"security", security(route.audience)},
                     {"responses", responses(route)}};
    if (!route.right.empty()) operation["x-right"] = route.right;
    describe_request(route, operation);
    paths_.emplace(route.path, object{}).first->value().as_object()[boost::to_lower_copy(route.method)] =
        std::move(operation);
  }

  std::string finish() {
    const object schemes{{"playerToken", object{{"type", "http"}, {"scheme", "bearer"}, {"bearerFormat", "JWT"}}},
                         {"apiKey", object{{"type", "http"}, {"scheme", "bearer"}}}};
    return boost::json::serialize(object{{"openapi", "3.0.3"},
                                         {"info", object{{"title", "laisee"}, {"version", LAISEE_VERSION}}},
                                         {"paths", paths_},
                                         {"components", object{{"schemas", schemas_}, {"securitySchemes", schemes}}}});
  }

 private:
  enum class Direction { request, response };

  static array security(Audience audience) {
    array schemes;
    if (audience != Audience::anyone)
      schemes.emplace_back(object{{audience == Audience::player ? "playerToken" : "apiKey", array{}}});
    return schemes;
  }

  object responses(const Route& route) {
    const object data = named(shape_of(route.operation->method->output_type()), Direction::response);
    const object body = route.operation->options->csv()
                            ? content("text/csv", typed("string"))
                            : content("application/json", route.bare ? data : envelope(data));
    return {{"200", object{{"description", "Success"}, {"content", body}}},
            {"default",
             object{{"description", "A refusal"}, {"content", content("application/json", reference("Error"))}}}};
  }

  void describe_request(const Route& route, object& operation) {
    const Shape& shape = *route.operation->request_shape;
    const bool has_json = (route.method == "POST" || route.method == "PUT") && shape.file == nullptr;
    array parameters;
    parameters.emplace_back(object{{"name", "X-App-Code"}, {"in", "header"}, {"schema", typed("string")}});
    std::set<std::string_view> elsewhere{"cursor"};
    for (const std::string& segment : route.segments) {
      const std::string_view name = field_of(segment);
      if (name.empty()) continue;
      const Shape::Member* member = shape.member(name);
      parameters.emplace_back(
          object{{"name", name},
                 {"in", "path"},
                 {"required", true},
                 {"schema", member != nullptr ? schema(*member->field, Direction::request) : typed("integer")}});
      elsewhere.insert(name);
    }
    object body = properties(shape, Direction::request, [&](const Shape::Member& member) {
      const bool stated =
          (member.parent != nullptr && member.parent == shape.player) || member.field->rule->backend_only();
      return !elsewhere.contains(member.field->name()) && member.field != shape.app_code &&
             (!stated || route.audience == Audience::backend);
    });
    if (has_json) operation["requestBody"] = object{{"content", content("application/json", body)}};
    if (shape.file != nullptr) {
      operation["requestBody"] =
          object{{"content", content("application/octet-stream", {{"type", "string"}, {"format", "binary"}})}};
    }
    for (const auto& [name, property] : has_json ? object{} : body["properties"].as_object()) {
      parameters.emplace_back(object{{"name", name},
                                     {"in", "query"},
                                     {"required", shape.member(name)->field->rule->required()},
                                     {"schema", property}});
    }
    operation["parameters"] = std::move(parameters);
  }

  object properties(const Shape& shape, Direction direction, const std::function<bool(const Shape::Member&)>& wanted) {
    object found;
    array required;
    for (const auto& [name, member] : shape.members) {
      const Field& field = *member.field;
      if (field.rule->flatten() || &field == shape.meta || !wanted(member)) continue;
      found[name] = schema(field, direction);
      if (direction == Direction::request ? field.rule->required()
                                          : !field.descriptor->has_presence() && !field.rule->omit_empty())
        required.emplace_back(name);
    }
    object described{{"type", "object"}, {"properties", found}};
    if (!required.empty()) described["required"] = required;
    return described;
  }

  object named(const Shape& shape, Direction direction) {
    const std::string name = shape.descriptor->name() + (direction == Direction::request ? "Input" : "");
    if (!schemas_.contains(name)) {
      object described = properties(shape, direction, [](const Shape::Member&) { return true; });
      schemas_[name] = std::move(described);
    }
    return reference(name);
  }

  object schema(const Field& field, Direction direction) {
    object described = field.shape != nullptr ? named(*field.shape, direction) : scalar(field, direction);
    if (field.descriptor->is_repeated()) {
      described = {{"type", "array"}, {"items", described}};
      if (direction == Direction::request) described["maxItems"] = field.max_items();
    }
    const std::string& comment = comments_[field.descriptor->full_name()];
    if (!comment.empty() && !described.contains("$ref")) described["description"] = comment;
    return described;
  }

  static object scalar(const Field& field, Direction direction) {
    const v1::Rule& rule = *field.rule;
    const auto type = field.descriptor->cpp_type();
    if (type == Descriptor::CPPTYPE_BOOL) return typed("boolean");
    if (type == Descriptor::CPPTYPE_DOUBLE) return typed("number");
    object described = type == Descriptor::CPPTYPE_STRING
                           ? typed("string")
                           : object{{"type", "integer"}, {"format", field.descriptor->type_name()}};
    if (direction == Direction::response) return described;
    if (type != Descriptor::CPPTYPE_STRING) {
      described["minimum"] = field.min();
      if (rule.has_max() || rule.amount()) described["maximum"] = field.max();
      return described;
    }
    described["maxLength"] = rule.max_characters() > 0 ? rule.max_characters() : field.max_bytes();
    if (!rule.one_of().empty()) described["enum"] = array(rule.one_of().begin(), rule.one_of().end());
    if (!rule.pattern().empty()) described["pattern"] = "^(" + rule.pattern() + ")$";
    return described;
  }

  std::map<std::string, std::string> comments_;
  std::map<std::string, int> id_uses_;
  object paths_;
  object schemas_;
};

}  // namespace

std::string openapi_document(const std::vector<Route>& routes) {
  Document document;
  for (const Route& route : routes) document.add(route);
  return document.finish();
}

}  // namespace laisee::api
