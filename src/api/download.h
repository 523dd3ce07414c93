#pragma once

#include "api/http.h"
#include "api/registry.h"

namespace laisee::api {

// The response for a CSV operation whose first chunk has come. The others are asked for one by one,
// as the client takes them.
HttpResponse csv_download(Registry& registry, const Call& call, const pb::Message& first_chunk);

}  // namespace laisee::api
