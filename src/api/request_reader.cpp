#include "api/request_reader.h"

#include <google/protobuf/field_mask.pb.h>

#include <boost/json/monotonic_resource.hpp>
#include <boost/json/parser.hpp>

#include "core/text.h"
#include "core/types.h"

namespace laisee::api {
namespace {

namespace json = boost::json;
using Descriptor = pb::FieldDescriptor;

constexpr std::size_t kDepthMax = 32;

class Filler {
 public:
  Filler(pb::Message& request, const Shape& shape, Sender sender) : sender_(sender) {
    if (shape.update_mask == nullptr) return;
    mask_ =
        static_cast<pb::FieldMask*>(request.GetReflection()->MutableMessage(&request, shape.update_mask->descriptor));
  }

  Status object(pb::Message& message, const Shape& shape, const json::object& members, bool masked = false) {
    for (const auto& [name, value] : members) LAISEE_TRY(member(message, shape, name, value, masked));
    return {};
  }

  // `masked` says that the message's own fields are the ones that an update mask lists.
  Status member(pb::Message& message, const Shape& shape, std::string_view name, const json::value& value,
                bool masked) {
    const Shape::Member* found = shape.member(name);
    if (found == nullptr) {
      if (sender_ == Sender::player) return {};
      return refuse(kInvalidArgument, "\"{}\" is not a field of this request", excerpt(name));
    }
    const auto [parent, field] = *found;
    const bool from_token = shape.player != nullptr && (parent == shape.player || field == shape.player);
    if (value.is_null() || field == shape.meta ||
        (sender_ == Sender::player && (from_token || field->rule->backend_only()))) {
      return {};
    }
    if (mask_ != nullptr && (masked || parent != nullptr)) mask_->add_paths(field->name());
    pb::Message& owner =
        parent != nullptr ? *message.GetReflection()->MutableMessage(&message, parent->descriptor) : message;
    if (!field->descriptor->is_repeated()) return one(owner, *field, value);
    if (!value.is_array()) return refuse(kInvalidArgument, "{} must be a list", name);
    if (std::cmp_greater(value.get_array().size(), field->max_items())) {
      return refuse(kInvalidArgument, "{} may have at most {} items", name, field->max_items());
    }
    for (const json::value& item : value.get_array()) LAISEE_TRY(one(owner, *field, item));
    return {};
  }

 private:
  // Sets the field, or adds to it if it is a list.
  Status one(pb::Message& message, const Field& field, const json::value& value) {
    const pb::Reflection& reflection = *message.GetReflection();
    const Descriptor* descriptor = field.descriptor;
    const bool list = descriptor->is_repeated();
    switch (descriptor->cpp_type()) {
      case Descriptor::CPPTYPE_BOOL:
        if (!value.is_bool()) return refuse(kInvalidArgument, "{} must be true or false", field.name());
        reflection.SetBool(&message, descriptor, value.get_bool());
        return {};
      case Descriptor::CPPTYPE_STRING:
        if (!value.is_string()) return refuse(kInvalidArgument, "{} must be a string", field.name());
        (reflection.*(list ? &pb::Reflection::AddString : &pb::Reflection::SetString))(&message, descriptor,
                                                                                       std::string(value.get_string()));
        return {};
      case Descriptor::CPPTYPE_MESSAGE:
        if (!value.is_object()) return refuse(kInvalidArgument, "{} must be an object", field.name());
        return object(
            list ? *reflection.AddMessage(&message, descriptor) : *reflection.MutableMessage(&message, descriptor),
            *field.shape, value.get_object(), field.rule->flatten());
      default:
        return integer(message, field, value);
    }
  }

  static Status integer(pb::Message& message, const Field& field, const json::value& value) {
    std::optional<std::int64_t> number;
    if (value.is_int64()) number = value.get_int64();
    if (value.is_string()) number = parse_integer(value.get_string());
    const bool narrow = field.descriptor->cpp_type() == Descriptor::CPPTYPE_INT32;
    if (!number || (narrow && !std::in_range<std::int32_t>(*number))) {
      return refuse(kInvalidArgument, "{} must be a whole number from {} to {}", field.name(), field.min(),
                    field.max());
    }
    using pb::Reflection;
    const Reflection& reflection = *message.GetReflection();
    const bool list = field.descriptor->is_repeated();
    if (narrow) {
      (reflection.*(list ? &Reflection::AddInt32 : &Reflection::SetInt32))(&message, field.descriptor,
                                                                           static_cast<std::int32_t>(*number));
    } else {
      (reflection.*(list ? &Reflection::AddInt64 : &Reflection::SetInt64))(&message, field.descriptor, *number);
    }
    return {};
  }

  Sender sender_;
  pb::FieldMask* mask_ = nullptr;
};

// The text of a number or string that is set; otherwise empty.
std::string present_text(const pb::Message& message, const Shape::Member& member) {
  const pb::Message& owner =
      member.parent != nullptr ? message.GetReflection()->GetMessage(message, member.parent->descriptor) : message;
  const pb::Reflection& reflection = *owner.GetReflection();
  const Descriptor* descriptor = member.field->descriptor;
  if (descriptor->is_repeated() || !reflection.HasField(owner, descriptor)) return {};
  if (descriptor->cpp_type() == Descriptor::CPPTYPE_INT64)
    return std::to_string(reflection.GetInt64(owner, descriptor));
  return descriptor->cpp_type() == Descriptor::CPPTYPE_STRING ? reflection.GetString(owner, descriptor) : "";
}

}  // namespace

RequestReader::RequestReader(pb::Message& request, Sender sender)
    : request_(request), shape_(shape_of(request.GetDescriptor())), sender_(sender) {}

Status RequestReader::read_json(std::string_view body) {
  Filler filler(request_, shape_, sender_);
  if (body.empty()) return {};
  std::array<unsigned char, 2048> memory;
  std::array<unsigned char, 1024> stack;
  json::monotonic_resource arena(memory.data(), memory.size());
  json::parser parser({}, {.max_depth = kDepthMax}, stack.data(), stack.size());
  parser.reset(&arena);
  json::error_code error;
  parser.write(body, error);
  if (error)
    return refuse(kInvalidArgument, "the body must be JSON in UTF-8, at most {} levels deep: {}", kDepthMax,
                  error.message());
  const json::value value = parser.release();
  if (!value.is_object()) return refuse(kInvalidArgument, "the body must be a JSON object");
  return filler.object(request_, shape_, value.get_object());
}

Status RequestReader::read_text(std::string_view name, std::string_view text) {
  const Shape::Member* member = shape_.member(name);
  if (member != nullptr && sender_ == Sender::trusted) {
    if (const std::string present = present_text(request_, *member); !present.empty() && present != text) {
      return refuse(kInvalidArgument, "{} is given twice, with different values", name);
    }
  }
  const bool is_flag = member != nullptr && member->field->descriptor->cpp_type() == Descriptor::CPPTYPE_BOOL;
  const json::value value =
      is_flag && (text == "true" || text == "false") ? json::value(text == "true") : json::value(text);
  return Filler(request_, shape_, sender_).member(request_, shape_, name, value, false);
}

}  // namespace laisee::api
