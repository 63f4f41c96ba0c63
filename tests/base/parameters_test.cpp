#include "sim/base/parameters.hpp"

#include "tests/support/catch.hpp"

namespace xsim::test {
namespace {

TEST_CASE("a key's domain comes from its declaration, whatever its description says") {
  struct Keys {
    Count ways = 0;
    Count size = 0;
    bool is_on = false;
    std::string own;
  };
  const auto schema =
      Schema<Keys>()
          .required("ways", &Keys::ways, accepts::count(1, 16), "")
          .required("size", &Keys::size, accepts::bytes(1, KiB), "")
          .required("is_on", &Keys::is_on, accepts::flag(), "")
          .required("own", &Keys::own, Accepts<std::string>{"1 to 2", &Node::value}, "");
  const std::vector<Parameter>& keys = schema.parameters();
  CHECK(keys[0].domain == Domain{Domain::Kind::integer, 1, 16});
  CHECK(keys[1].domain.kind == Domain::Kind::quantity);
  CHECK(keys[2].domain.kind == Domain::Kind::flag);
  CHECK(keys[3].domain.kind == Domain::Kind::other);
}

}  // namespace
}  // namespace xsim::test
