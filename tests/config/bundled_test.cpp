#include "sim/config/bundled.hpp"

#include "tests/support/checks.hpp"

namespace xsim::test {
namespace {

TEST_CASE("a file elsewhere is not taken for a bundled one") {
  CHECK(find_bundled(machine_shelf(), "memory/ddr4").has_value());
  CHECK_FALSE(find_bundled(machine_shelf(), "/dev/null").has_value());
}

}  // namespace
}  // namespace xsim::test
