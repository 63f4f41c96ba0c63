#include "tests/support/checks.hpp"

namespace xsim::test {
namespace {

TEST_CASE("YAML gives one result with tabs and in any letter case") {
  const Scratch folder;
  const auto timed = [&](const std::string& config, const std::string& ops) {
    return cycles(
        run(machine(folder.write("m.yaml", config)), workload(folder.write("w.yaml", ops))));
  };
  const Cycles clean =
      timed("extends: npu\ncomponents:\n  array:\n    rows: 64\n  buffer: {size: 1 MB}\n",
            "ops:\n  - op: matmul\n    m: 4096\n    n: 1000\n    k: 8\n");
  CHECK(timed("Extends: NPU\nCOMPONENTS:\n\tArray:\n\t\tRows: 64\n\t\tNext: BUFFER\n\tbuffer: "
              "{Size: 1MB}\n",
              "Ops:\n\t- Op: MatMul\n\t\tM: 4_096\n\t\tN: 1e3\n\t\tK:\t8\n") == clean);
  CHECK_THAT(error_of([&] { workload("ops: [{op: norm, n: 1, N: 2}]"); }),
             Contains("repeated key \"N\""));
  CHECK_THAT(error_of([&] {
               machine(folder.write(
                   "m.yaml", "extends: npu\nstack:\n    buffering:\n\tlaunch_overhead: 1 us\n"));
             }),
             Contains("m.yaml:4") && Contains("tab's width"));
}

}  // namespace
}  // namespace xsim::test
