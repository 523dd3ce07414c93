#pragma once

#include "api/shape.h"

namespace laisee::api {

enum class Secrets { shown, hidden };

// Numbers are written digit for digit, and zero, false and empty lists are written out. Only an
// unset message or `optional` field is left out.
void append_json(std::string& out, const pb::Message& message, Secrets secrets = Secrets::shown);
void append_json(std::string& out, std::string_view text);

std::string to_json(const pb::Message& message, Secrets secrets = Secrets::shown);

}  // namespace laisee::api
