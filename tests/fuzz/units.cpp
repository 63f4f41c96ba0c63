#include "sim/base/units.hpp"

#include "sim/base/sparsity.hpp"
#include "sim/frontend/precision.hpp"
#include "sim/studies/crossover/variant_words.hpp"
#include "tests/fuzz/inputs.hpp"

namespace xsim::fuzz {
namespace {

/// The caller of these parsers knows the place, so their refusal is a ValueError.
template <class Parse>
Parser quantity(const std::vector<std::string>& seeds, Parse parse) {
  return {[parse](const std::string& text) { located({}, "", [&] { return parse(text); }); },
          [seeds] { return seeds; }};
}

using Text = std::string_view;

const RegisteredTarget units_entry(
    {"units",
     {quantity({"1.5", "-1e-3"}, [](Text text) { return format_si(parse_number(text), ""); }),
      quantity({"4_096", "1e18"}, [](Text text) { return format_count(parse_count(text)); }),
      quantity({"8 MiB", "64 bit"}, [](Text text) { return format_bytes(parse_bytes(text)); }),
      quantity({"1.25 GHz", "0.63 ns"}, [](Text text) { return parse_clock(text).hertz(); }),
      quantity({"22 cycles", "13.75 ns"}, parse_delay),
      quantity({"20 ms", "3 µs"}, [](Text text) { return format_seconds(parse_seconds(text)); }),
      quantity({"300 GB/s"}, parse_bandwidth),
      quantity({"0.6 pJ"}, [](Text text) { return format_measure(parse_energy(text), "J"); }),
      quantity({"40 mW"}, parse_power), quantity({"700 um2"}, parse_area),
      quantity({"true", "Off"}, parse_flag), quantity({"bf16", "w4a16"}, parse_precision),
      quantity({"2:4"}, parse_sparsity),
      quantity({"w4a16+kv:fp8+on:h200", "tp:2+spec:3@2.4+l2.size=1MiB"},
               [](const std::string& text) { return parse_variant(text, "--against"); })}});

}  // namespace
}  // namespace xsim::fuzz
