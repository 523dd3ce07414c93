#pragma once

#include "api/registry.h"
#include "store/jobs.h"

// What spans the features: the console's first page, and the audit that it can start.
namespace laisee::cli {

store::Tables overview_tables();
void serve_overview(api::Registry& registry);
store::Job audit_job(store::Store& store);

}  // namespace laisee::cli
