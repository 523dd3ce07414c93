#pragma once

#include "api/http_front.h"
#include "cli/product.h"

namespace laisee::cli {

// Fills a new installation with sample data, serves the live-room page, and adds the job that plays
// its audience. Returns what to tell the user, given the server's URL.
std::string stage_demo(Node& node, api::HttpFront& front, const std::string& url);

}  // namespace laisee::cli
