#pragma once

#include "api/registry.h"

namespace laisee::access {

// Makes every admin change write its record, in its own transaction, and serves the list of them.
void serve_audit_log(api::Registry& registry);

}  // namespace laisee::access
