#include "sim/base/dtype.hpp"

#include "sim/base/text.hpp"

namespace xsim {

Dtype parse_dtype(std::string_view text) {
  const std::string name = lower(trim(text));
  for (std::size_t i = 0; i < dtypes.size(); ++i) {
    if (dtypes.at(i).name == name) return static_cast<Dtype>(i);
  }
  throw ValueError(unknown_name("dtype", text, names_in(dtypes)));
}

}  // namespace xsim
