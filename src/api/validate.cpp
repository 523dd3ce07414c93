#include "api/validate.h"

#include <re2/re2.h>

#include <algorithm>

#include "core/text.h"

namespace laisee::api {
namespace {

using Descriptor = pb::FieldDescriptor;

Status check_message(const pb::Message& message, const Shape& shape);

Status check_number(const Field& field, std::int64_t number) {
  if (number >= field.min() && number <= field.max()) return {};
  return refuse(kInvalidArgument, "{} must be a whole number from {} to {}", field.name(), field.min(), field.max());
}

Status check_text(const Field& field, const std::string& text) {
  const v1::Rule& rule = *field.rule;
  if (field.descriptor->type() == Descriptor::TYPE_BYTES) {
    if (text.size() > field.max_bytes())
      return refuse(kTooLarge, "{} may have at most {} bytes", field.name(), field.max_bytes());
    return {};
  }
  const auto characters = count_characters(text);
  if (!characters) return refuse(kInvalidArgument, "{} must be UTF-8 text without NUL", field.name());
  if (rule.max_characters() > 0 && std::cmp_greater(*characters, rule.max_characters())) {
    return refuse(kInvalidArgument, "{} may have at most {} characters", field.name(), rule.max_characters());
  }
  if (text.size() > field.max_bytes())
    return refuse(kInvalidArgument, "{} may have at most {} bytes", field.name(), field.max_bytes());
  if (!rule.one_of().empty() && std::ranges::count(rule.one_of(), text) == 0) {
    return refuse(kInvalidArgument, "{} must be one of: {}", field.name(), fmt::join(rule.one_of(), ", "));
  }
  if (field.pattern && !RE2::FullMatch(text, *field.pattern)) {
    return refuse(kInvalidArgument, "{} must match {}", field.name(), rule.pattern());
  }
  return {};
}

Status check_item(const pb::Message& message, const pb::Reflection& reflection, const Field& field, int index) {
  switch (field.type) {
    case Descriptor::CPPTYPE_INT32:
      return check_number(field, reflection.GetRepeatedInt32(message, field.descriptor, index));
    case Descriptor::CPPTYPE_INT64:
      return check_number(field, reflection.GetRepeatedInt64(message, field.descriptor, index));
    case Descriptor::CPPTYPE_STRING:
      return check_text(field, reflection.GetRepeatedStringReference(message, field.descriptor, index, nullptr));
    default:
      return check_message(reflection.GetRepeatedMessage(message, field.descriptor, index), *field.shape);
  }
}

Status check_value(const pb::Message& message, const pb::Reflection& reflection, const Field& field) {
  switch (field.type) {
    case Descriptor::CPPTYPE_INT32:
      return check_number(field, reflection.GetInt32(message, field.descriptor));
    case Descriptor::CPPTYPE_INT64:
      return check_number(field, reflection.GetInt64(message, field.descriptor));
    case Descriptor::CPPTYPE_STRING:
      return check_text(field, reflection.GetStringReference(message, field.descriptor, nullptr));
    case Descriptor::CPPTYPE_MESSAGE:
      return check_message(reflection.GetMessage(message, field.descriptor), *field.shape);
    default:
      return {};
  }
}

Status check_message(const pb::Message& message, const Shape& shape) {
  const pb::Reflection& reflection = *message.GetReflection();
  for (const Field& field : shape.fields) {
    const bool list = field.descriptor->is_repeated();
    const int count = list ? reflection.FieldSize(message, field.descriptor)
                           : static_cast<int>(reflection.HasField(message, field.descriptor));
    if (count == 0 && field.rule->required())
      return refuse(kInvalidArgument, "{} is required, and may not be 0 or empty", field.name());
    if (count > field.max_items())
      return refuse(kInvalidArgument, "{} may have at most {} items", field.name(), field.max_items());
    for (int i = 0; list && i < count; ++i) LAISEE_TRY(check_item(message, reflection, field, i));
    // A flattened message may have required fields even if none of it was given.
    if (!list && (count > 0 || (field.rule->flatten() && &field != shape.player)))
      LAISEE_TRY(check_value(message, reflection, field));
  }
  return {};
}

}  // namespace

Status validate(const pb::Message& message) { return check_message(message, shape_of(message.GetDescriptor())); }

}  // namespace laisee::api
