#include "sim/report/warning.hpp"

#include <iostream>

#include "sim/base/text.hpp"

namespace xsim {

void print_warning(std::string_view text) {
  std::cerr << "xsim: warning: " << printable(text) << '\n';
}

}  // namespace xsim
