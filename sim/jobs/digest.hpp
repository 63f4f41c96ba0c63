#pragma once

#include <string>

namespace xsim {

/// A hash of `bytes`, as 32 hexadecimal digits.
[[nodiscard]] std::string digest_of(const std::string& bytes);

}  // namespace xsim
