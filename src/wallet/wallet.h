#pragma once

#include "api/messages.h"
#include "api/registry.h"
#include "wallet/ledger.h"

namespace laisee::wallet {

store::Tables tables();
void serve(api::Registry& registry);

// One page of the sources of an account's entries of one type, newest first.
std::vector<Id> sources_of(store::Reader& reader, const Holding& holding, std::string_view biz_type,
                           const api::Page& page, v1::PageInfo& info);

}  // namespace laisee::wallet
