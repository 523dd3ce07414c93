#pragma once

#include "api/routes.h"

namespace laisee::api {

// The OpenAPI 3.0 document of the routes, as JSON.
std::string openapi_document(const std::vector<Route>& routes);

}  // namespace laisee::api
