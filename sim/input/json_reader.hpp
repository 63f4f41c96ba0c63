#pragma once

#include <string>

#include "sim/base/node.hpp"

namespace xsim {

/// The text breaks JSON's grammar, rather than a limit or the rule against repeated keys.
class JsonSyntaxError : public InputError {
 public:
  using InputError::InputError;
};

/// JSON, which may have // and /* */ comments. Throws InputError.
Node read_json_text(const std::string& text, const std::string& source,
                    std::int64_t first_line = 1);

}  // namespace xsim
