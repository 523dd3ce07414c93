#pragma once

#include "api/shape.h"
#include "core/refusal.h"

namespace laisee::api {

// Checks a message against the rules that the contract gives its fields.
Status validate(const pb::Message& message);

}  // namespace laisee::api
