#pragma once

#include "access/directory.h"
#include "api/registry.h"

namespace laisee::access {

// Token keys, API keys, and the tokens that laisee issues.
void serve_keys(api::Registry& registry, Directory& directory);

}  // namespace laisee::access
