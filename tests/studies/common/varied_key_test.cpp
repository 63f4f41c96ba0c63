#include "sim/studies/common/scenario.hpp"
#include "tests/support/checks.hpp"

namespace xsim::test {
namespace {

TEST_CASE("a dotted key addresses the machine, the workload, its LLM or its ops") {
  const Node ops = read_workload_file("square");
  const Node llm = read_workload_file("tiny-llm");
  const auto scope = [](const char* key, const Node& document) {
    return VariedKey{key}.scope_in(document);
  };
  for (const char* key : {"clock", "hbm.channels", "stack.buffering", "name", "kv_len"})
    CHECK(scope(key, ops) == KeyScope::machine);
  for (const char* key : {"dtype", "overlap", "onnx.dims.batch"})
    CHECK(scope(key, ops) == KeyScope::workload);
  for (const char* key : {"m", "size", "ops.dtype", "ops.square.k"})
    CHECK(scope(key, ops) == KeyScope::op);
  CHECK(scope("llm.batch", llm) == KeyScope::llm);
  CHECK(scope("m", llm) == KeyScope::machine);
  CHECK_THAT(error_of([&] { return scope(".", ops); }), Contains("is no key"));
}

TEST_CASE("a varied key is read from the machine that it was set in") {
  const Scenario usual = read_scenario("npu", "square", {});
  const VariedKey channels{"hbm.channels"};
  const Machine changed = usual.with(channels.set_to("4")).machine();
  CHECK(channels.setting_in(changed)->text == "4");
  CHECK(channels.owner_in(changed)->name == "hbm");
  CHECK(channels.setting_in(usual.machine())->text == "32");
  CHECK(VariedKey{"hbm.chanels"}.setting_in(changed) == nullptr);
}

}  // namespace
}  // namespace xsim::test
