#pragma once

#include "core/types.h"

// The signatures that outside services define.
namespace laisee::delivery {

std::string new_webhook_secret();
// "v1,..." as Standard Webhooks has it.
std::string webhook_signature(std::string_view secret, std::string_view id, std::int64_t unix_seconds,
                              std::string_view body);

// Tencent Cloud IM's UserSig, version 2.
std::string tencent_user_sig(std::int64_t sdk_app_id, std::string_view key, std::string_view user,
                             std::int64_t unix_seconds, std::int64_t lifetime_seconds);

}  // namespace laisee::delivery
