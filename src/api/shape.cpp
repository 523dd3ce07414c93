#include "api/shape.h"

#include <re2/re2.h>

#include <unordered_map>

#include "core/embedded.h"
#include "core/ensure.h"
#include "core/types.h"

namespace laisee::api {
namespace {

using Shapes = std::unordered_map<const pb::Descriptor*, Shape>;

bool has_type(const Field& field, std::string_view name) {
  return field.shape != nullptr && field.shape->descriptor->name() == name;
}

void index_fields(Shape& shape) {
  for (const Field& field : shape.fields) {
    if (has_type(field, "Player")) shape.player = &field;
    if (has_type(field, "FieldMask")) shape.update_mask = &field;
    if (has_type(field, "RequestMeta")) shape.meta = &field;
    if (has_type(field, "BaseResponse")) shape.base = &field;
    if (field.name() == "command_id") shape.command_id = &field;
    if (field.name() == "app_code") shape.app_code = &field;
    if (field.rule->file()) shape.file = &field;
    if (!field.hidden_from_json()) shape.members[field.name()] = {nullptr, &field};
    if (!field.rule->flatten()) continue;
    // The message's own fields win over flattened ones of the same name.
    for (const Field& inner : field.shape->fields)
      shape.members.try_emplace(inner.name(), Shape::Member{&field, &inner});
  }
}

const Shape& add_shape(Shapes& shapes, const pb::Descriptor* descriptor) {
  const auto [entry, is_new] = shapes.try_emplace(descriptor);
  Shape& shape = entry->second;
  if (!is_new) return shape;
  shape.descriptor = descriptor;
  for (int i = 0; i < descriptor->field_count(); ++i) {
    const pb::FieldDescriptor* field = descriptor->field(i);
    const v1::Rule& rule = field->options().GetExtension(v1::rule);
    shape.fields.push_back(
        {field, &rule, field->message_type() != nullptr ? &add_shape(shapes, field->message_type()) : nullptr,
         rule.pattern().empty() ? nullptr : std::make_shared<RE2>(rule.pattern()), '"' + field->name() + "\":"});
  }
  index_fields(shape);
  return shape;
}

}  // namespace

bool Field::hidden_from_json() const {
  return has_type(*this, "FieldMask") || has_type(*this, "BaseResponse") || rule->file();
}

std::int64_t Field::min() const { return rule->has_min() ? rule->min() : static_cast<std::int64_t>(rule->required()); }

std::int64_t Field::max() const {
  if (rule->has_max()) return rule->max();
  if (rule->amount()) return kMaxAmount;
  return descriptor->cpp_type() == pb::FieldDescriptor::CPPTYPE_INT32 ? INT32_MAX : INT64_MAX;
}

std::size_t Field::max_bytes() const {
  if (rule->max_characters() > 0) return std::size_t{4} * rule->max_characters();
  return rule->max_bytes() > 0 ? rule->max_bytes() : 256;
}

int Field::max_items() const { return rule->max_items() > 0 ? rule->max_items() : 100; }

const Shape::Member* Shape::member(std::string_view name) const {
  const auto found = members.find(name);
  return found == members.end() ? nullptr : &found->second;
}

const pb::FileDescriptorSet& contract_files() {
  static const pb::FileDescriptorSet files = [] {
    pb::FileDescriptorSet parsed;
    parsed.ParseFromString(std::string(embedded_file("contract.bin").value()));
    return parsed;
  }();
  return files;
}

const Shape& shape_of(const pb::Descriptor* descriptor) {
  static const Shapes shapes = [] {
    Shapes all;
    for (const auto& listed : contract_files().file()) {
      const pb::FileDescriptor* file = pb::DescriptorPool::generated_pool()->FindFileByName(listed.name());
      ensure(file != nullptr, "every file of the contract is linked in");
      for (int i = 0; i < file->message_type_count(); ++i) add_shape(all, file->message_type(i));
    }
    return all;
  }();
  return shapes.at(descriptor);
}

}  // namespace laisee::api
