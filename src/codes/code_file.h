#pragma once

#include <functional>

#include "core/refusal.h"

namespace laisee::codes {

// Reads a list of codes as a spreadsheet or a text editor saves it: one a line, or a column headed
// "code" under any title. Refuses, naming the line, a file that it cannot be sure to read rightly;
// by then the sink may have had some of its codes.
Status read_code_file(std::string_view file, const std::function<void(std::string code, std::int64_t line)>& sink);

}  // namespace laisee::codes
