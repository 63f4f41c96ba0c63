#pragma once

#include <string_view>

namespace xsim {

/// One line on standard error. The text may hold a user's own.
void print_warning(std::string_view text);

}  // namespace xsim
