#include "sim/base/dtype.hpp"

#include "sim/base/text.hpp"

namespace xsim {

Dtype parse_dtype(std::string_view text) {
  const std::string name = lower(trim(text));
  for (std::size_t i = 0; i < dtypes.size(); ++i) {
    if (dtypes.at(i).name == name) return static_cast<Dtype>(i);
  }
  const bool is_mix = (name.starts_with('q') && name.find("_k_") == 2) || name == "iq2_m" ||
                      name == "iq3_m" || name == "iq3_xs";
  if (is_mix)
    throw ValueError(
        quote(text) +
        " is one of llama.cpp's mixes of types; name its GGUF file as the model, or take one type");
  throw ValueError(unknown_name("dtype", text, names_in(dtypes)));
}

}  // namespace xsim
