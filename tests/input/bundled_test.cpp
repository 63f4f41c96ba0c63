#include "sim/input/bundled.hpp"

#include "tests/support/checks.hpp"

namespace xsim::test {
namespace {

TEST_CASE("a file elsewhere is not taken for a bundled one") {
  CHECK(find_bundled(machine_search_path(), "memory/ddr4").has_value());
  CHECK_FALSE(find_bundled(machine_search_path(), "/dev/null").has_value());
}

TEST_CASE("a component's type may be the absolute path of a part") {
  const std::string part = source_path("configs/components/ddr4.yaml");
  CHECK(machine("extends: npu\ncomponents: {hbm: {type: '" + part + "'}}").peak_bandwidth() ==
        machine("extends: npu\ncomponents: {hbm: {type: ddr4}}").peak_bandwidth());
}

}  // namespace
}  // namespace xsim::test
