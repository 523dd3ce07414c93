#pragma once

#include <map>
#include <set>
#include <vector>

#include "core/refusal.h"
#include "core/types.h"
#include "laisee/v1/grants.pb.h"

namespace laisee::grants {

// What a file may name.
struct Catalogue {
  // Whether each asset is scoped.
  std::map<std::string, bool> assets;
  std::set<std::int64_t> stages;
};

struct GrantFile {
  // With its rows, totals and errors.
  v1::Grant preview;
  // Both are empty if it has errors.
  Bytes digest;
  // Each a v1::GrantRun. The rows are in the order of their users, in which paying them writes the fewest pages.
  std::vector<Bytes> runs;
};

// Refuses only a file that cannot be read at all.
Result<GrantFile> read_grant_file(const v1::UploadGrantRequest& request, const Catalogue& catalogue);

}  // namespace laisee::grants
