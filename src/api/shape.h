#pragma once

#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/message.h>

#include <map>
#include <memory>
#include <vector>

#include "laisee/v1/options.pb.h"

namespace re2 {
class RE2;
}

namespace laisee::api {

namespace pb = google::protobuf;
using MessagePtr = std::unique_ptr<pb::Message>;

struct Shape;

struct Field {
  const pb::FieldDescriptor* descriptor;
  const v1::Rule* rule;
  // Null unless it is a message.
  const Shape* shape;
  std::shared_ptr<const re2::RE2> pattern;
  // `"name":`
  std::string json_key;
  // Copies from the descriptor, which is slow to ask.
  pb::FieldDescriptor::CppType type = descriptor->cpp_type();
  bool has_presence = descriptor->has_presence();

  [[nodiscard]] const std::string& name() const { return descriptor->name(); }
  // Whether it is only for gRPC, where it stands for what HTTP says in other ways.
  [[nodiscard]] bool hidden_from_json() const;
  [[nodiscard]] std::int64_t min() const;
  [[nodiscard]] std::int64_t max() const;
  [[nodiscard]] std::size_t max_bytes() const;
  [[nodiscard]] int max_items() const;
};

// What the contract says of a message, worked out once.
struct Shape {
  // A member of the JSON object: one of our fields, or one of a flattened field's.
  struct Member {
    const Field* parent;
    const Field* field;
  };

  [[nodiscard]] const Member* member(std::string_view name) const;

  const pb::Descriptor* descriptor;
  std::vector<Field> fields;
  std::map<std::string, Member, std::less<>> members;
  // Null where the message has none.
  const Field* player = nullptr;
  const Field* update_mask = nullptr;
  const Field* command_id = nullptr;
  const Field* app_code = nullptr;
  const Field* meta = nullptr;
  const Field* base = nullptr;
  const Field* file = nullptr;
};

const Shape& shape_of(const pb::Descriptor* descriptor);

// The contract's files, with their comments.
const pb::FileDescriptorSet& contract_files();

inline constexpr std::size_t kBodyBytesMax = std::size_t{1} << 20;
// The most that any operation takes.
inline constexpr std::size_t kFileBytesMax = std::size_t{64} << 20;

}  // namespace laisee::api
