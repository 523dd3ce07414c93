#pragma once

#include "core/refusal.h"

namespace laisee::access {

// A key as it is stored: the same text for the same key, however it was written. Refuses one that
// is weak, or not of the algorithm's kind.
Result<std::string> normalise_key(std::string_view algorithm, const std::string& key);

// `signature` is in base64url, as the token has it.
bool signature_matches(std::string_view algorithm, const std::string& key, std::string_view signed_part,
                       std::string_view signature);

}  // namespace laisee::access
