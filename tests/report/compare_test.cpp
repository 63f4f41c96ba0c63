#include <sstream>

#include "include/xsim/xsim.hpp"
#include "sim/report/report.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/process.hpp"

namespace xsim::test {
namespace {

TEST_CASE("a comparison's hidden ops keep their time when ops overlap") {
  RunResult result;
  result.ops.resize(14, {.name = "op", .op = "", .tiling = "", .figures = {}});
  for (OpResult& op : result.ops) op.figures.time_s = 1;
  result.overlapped_s = 5;
  result.total.time_s = 9;
  std::ostringstream table;
  write_comparison({result}, Format::table, false, table);
  CHECK_THAT(table.str(), Contains("3 more (--all-ops)") && Contains(" 3.00 s"));
}

TEST_CASE("a topology's values are bytes on SCALE-Sim's machines, however it is run") {
  const Scratch scratch;
  const std::string config = scratch.write("a.cfg", "ArrayHeight: 8\nArrayWidth: 8\n");
  const std::string layers = scratch.write("t.csv", "Layer,M,N,K\nfc,16,16,16\n");
  // Three matrices of 16 x 16.
  const auto bytes = Contains("\"bytes\": 768,");
  CHECK_THAT(run_xsim({config, layers, "--format", "json"}).out, bytes);
  CHECK_THAT(run_xsim({"compare", config, config, layers, "--format", "json"}).out, bytes);
  CHECK_THAT(simulate(api::Machine(config), api::Workload(layers)).json(), bytes);
  CHECK_THAT(run_xsim({"compare", config, "npu", layers, "--format", "json"}).out,
             Contains("\"bytes\": 1536,") && !bytes);
}

}  // namespace
}  // namespace xsim::test
