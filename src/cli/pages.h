#pragma once

#include "api/http_front.h"

namespace laisee::cli {

// Serves one folder of the built console, which is linked in: "admin" or "demo".
void serve_pages(api::HttpFront& front, const std::string& folder);

}  // namespace laisee::cli
