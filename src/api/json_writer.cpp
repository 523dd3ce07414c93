#include "api/json_writer.h"

#include <fmt/format.h>

#include <boost/json/serializer.hpp>

namespace laisee::api {
namespace {

using Descriptor = pb::FieldDescriptor;

class Writer {
 public:
  Writer(std::string& out, Secrets secrets) : out_(out), secrets_(secrets) {}

  void object(const pb::Message& message, const Shape& shape) {
    out_ += '{';
    members(message, shape);
    close('}');
  }

 private:
  // Every member and item is followed by a comma, which the last one gives up here.
  void close(char bracket) {
    if (out_.back() == ',') out_.pop_back();
    out_ += bracket;
  }

  void members(const pb::Message& message, const Shape& shape) {
    const pb::Reflection& reflection = *message.GetReflection();
    for (const Field& field : shape.fields) {
      const Descriptor* descriptor = field.descriptor;
      if (field.has_presence && !reflection.HasField(message, descriptor)) continue;
      if (field.rule->omit_empty() && reflection.FieldSize(message, descriptor) == 0) continue;
      if (secrets_ == Secrets::hidden && (field.rule->secret() || field.rule->file())) continue;
      if (field.shape != nullptr && field.rule->flatten()) {
        members(reflection.GetMessage(message, descriptor), *field.shape);
        continue;
      }
      out_ += field.json_key;
      if (descriptor->is_repeated()) {
        list(message, reflection, field);
      } else {
        value(message, reflection, field);
      }
      out_ += ',';
    }
  }

  void value(const pb::Message& message, const pb::Reflection& reflection, const Field& field) {
    const Descriptor* descriptor = field.descriptor;
    switch (field.type) {
      case Descriptor::CPPTYPE_INT32:
        return number(reflection.GetInt32(message, descriptor));
      case Descriptor::CPPTYPE_INT64:
        return number(reflection.GetInt64(message, descriptor));
      case Descriptor::CPPTYPE_DOUBLE:
        out_ += fmt::to_string(reflection.GetDouble(message, descriptor));
        return;
      case Descriptor::CPPTYPE_BOOL:
        out_ += reflection.GetBool(message, descriptor) ? "true" : "false";
        return;
      case Descriptor::CPPTYPE_STRING:
        return append_json(out_, reflection.GetStringReference(message, descriptor, nullptr));
      default:
        return object(reflection.GetMessage(message, descriptor), *field.shape);
    }
  }

  void list(const pb::Message& message, const pb::Reflection& reflection, const Field& field) {
    const Descriptor* descriptor = field.descriptor;
    out_ += '[';
    for (int i = 0; i < reflection.FieldSize(message, descriptor); ++i) {
      if (field.shape != nullptr) {
        object(reflection.GetRepeatedMessage(message, descriptor, i), *field.shape);
      } else if (field.type == Descriptor::CPPTYPE_STRING) {
        append_json(out_, reflection.GetRepeatedStringReference(message, descriptor, i, nullptr));
      } else if (field.type == Descriptor::CPPTYPE_INT32) {
        number(reflection.GetRepeatedInt32(message, descriptor, i));
      } else {
        number(reflection.GetRepeatedInt64(message, descriptor, i));
      }
      out_ += ',';
    }
    close(']');
  }

  void number(std::int64_t value) {
    const fmt::format_int digits(value);
    out_.append(digits.data(), digits.size());
  }

  std::string& out_;
  Secrets secrets_;
};

}  // namespace

void append_json(std::string& out, const pb::Message& message, Secrets secrets) {
  Writer(out, secrets).object(message, shape_of(message.GetDescriptor()));
}

void append_json(std::string& out, std::string_view text) {
  thread_local boost::json::serializer serializer;
  thread_local std::array<char, 1024> buffer;
  serializer.reset(text);
  while (!serializer.done()) out += serializer.read(buffer.data(), buffer.size());
}

std::string to_json(const pb::Message& message, Secrets secrets) {
  std::string json;
  append_json(json, message, secrets);
  return json;
}

}  // namespace laisee::api
