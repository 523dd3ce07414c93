#pragma once

#include "api/registry.h"
#include "codes/limiter.h"
#include "store/jobs.h"

// The gift codes' RPCs and background work, by the file that has them.
namespace laisee::codes {

void serve_batches(api::Registry& registry);
void serve_single_codes(api::Registry& registry);
void serve_redeeming(api::Registry& registry, const std::shared_ptr<Limiter>& limiter);
void serve_limits(api::Registry& registry, const std::shared_ptr<Limiter>& limiter);
void serve_imports(api::Registry& registry);
void serve_exports(api::Registry& registry);
void serve_rollbacks(api::Registry& registry);
void serve_reports(api::Registry& registry);

// Erases addresses and devices once they are old.
store::Job forgetting_job(store::Store& store);

// Keeps the limiter in step with the settings, and with other nodes.
store::Job limiter_job(store::Store& store, std::shared_ptr<Limiter> limiter);

// Each is the next piece of its work on a batch as it was just read. One that finds the batch
// further on does nothing.
store::Step generation_step(const Keyring& keys, const Batch& seen, Random& random);
store::Step import_step(store::Reader& reader, const Batch& seen);
store::Step rollback_step(store::Reader& reader, const Batch& seen);
store::Step archive_step(store::Reader& reader, const Batch& seen);

}  // namespace laisee::codes
