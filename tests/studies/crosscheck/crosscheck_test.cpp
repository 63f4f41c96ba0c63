#include "sim/native/problem.hpp"
#include "sim/report/json.hpp"
#include "sim/studies/crosscheck/shapes.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/process.hpp"

namespace xsim::test {
namespace {

TEST_CASE("seeded shapes repeat, and both halves have every kind of native kernel") {
  const std::string text = seeded_shapes(400, 7, false);
  CHECK(text == seeded_shapes(400, 7, false));
  CHECK(text.substr(text.find("ops:")) != seeded_shapes(400, 8, false).substr(text.find("ops:")));
  std::array<std::set<std::string>, 2> kinds;
  std::size_t index = 0;
  const Workload shapes = workload(text);
  for_each_op(shapes, [&](const Op& op) {
    CHECK_NOTHROW(kernels::describe(op));
    kinds.at(index++ % 2).insert(op.kind);
  });
  CHECK(kinds[0] == std::set<std::string>{"attention", "elementwise", "ffn", "matmul", "norm",
                                          "softmax", "swiglu"});
  CHECK(kinds[1] == kinds[0]);
}

TEST_CASE("crosscheck reports what validate says of the files that it leaves", "[long]") {
  const Scratch scratch;
  const Process checked =
      run_xsim({"crosscheck", "--shapes", "4", "-o", scratch.path("new"), "--format", "json"});
  INFO(checked.err);
  REQUIRE(checked.exit_code == 0);
  const Json held_out = Json::parse(checked.out)["held_out"];
  for (const auto& [config, model] :
       {std::pair("new/host.yaml", "before"), {"new/fitted.yaml", "after"}}) {
    const Process validated =
        run_xsim({"validate", scratch.path(config), scratch.path("new/times.csv"), "--rows", "odd",
                  "--format", "json"});
    CHECK(Json::parse(validated.out)["median_error_pct"].get<double>() ==
          Approx(held_out[model]["median_error_pct"].get<double>()));
  }
}

TEST_CASE("crosscheck refuses a folder that it cannot make, before it measures") {
  const Scratch scratch;
  const Process process = run_xsim({"crosscheck", "-o", scratch.write("file", "kept") + "/in"});
  CHECK(process.exit_code == 2);
  CHECK_THAT(process.err, Contains("cannot make this folder") && !Contains("probing"));
}

}  // namespace
}  // namespace xsim::test
