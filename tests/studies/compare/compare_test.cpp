#include <sstream>

#include "include/xsim/xsim.hpp"
#include "sim/studies/compare/compare_report.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/process.hpp"

namespace xsim::test {
namespace {

TEST_CASE("a comparison's hidden ops keep their time when ops overlap") {
  RunResult result;
  result.ops.resize(14, {.name = "op", .op = "", .tilings = {}, .figures = {}});
  for (OpResult& op : result.ops) op.figures.time_s = 1;
  result.overlapped_s = 5;
  result.total.time_s = 9;
  std::ostringstream table;
  write_comparison({result}, Format::table, false, table);
  CHECK_THAT(table.str(), Contains("3 more (--all-ops)") && Contains(" 3.00 s"));
}

TEST_CASE("the note on a tie follows the tied machines, wherever they stand") {
  const auto table_of = [](double slow_margin_s, double tied_margin_s) {
    std::vector<RunResult> results(3);
    for (std::size_t i = 0; i < results.size(); ++i) {
      results[i].machine = std::to_string(i);
      results[i].total.time_s = i == 0 ? 9 : 1;
      results[i].total.margin_s = i == 0 ? slow_margin_s : tied_margin_s;
    }
    std::ostringstream table;
    write_comparison(results, Format::table, false, table);
    return table.str();
  };
  CHECK_THAT(table_of(0, 0.1), Contains("within the sampling error"));
  CHECK_THAT(table_of(0.1, 0), Contains("tie for fastest") && !Contains("sampling error"));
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
