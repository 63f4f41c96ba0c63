#include "sim/machine/machine_loader.hpp"
#include "tests/fuzz/inputs.hpp"

namespace xsim::fuzz {
namespace {

void read_config(const std::string& input) {
  const Documents documents("chip.yaml", input);
  load_machine(documents.path, documents.sets);
}

std::vector<std::string> config_seeds() {
  std::vector<std::string> all =
      joined({samples("configs", ".yaml"), samples("tests/formats", "machine.v1.yaml")});
  for (const std::string& stack : samples("configs/stacks", ".yaml"))
    all.push_back("extends: npu\nstack: base\n\f" + stack);
  for (const std::string& part : samples("configs/components", ".yaml"))
    all.push_back("clock: 1 GHz\ncomponents: {m: {extends: base, count: 2}}\n\f" + part);
  all.emplace_back(
      "extends: base\ncomponents:\n\tx: &x {type: interconnect}\n\ty: {<<: [*x], next: hbm}\n"
      "\fextends: npu\n\fhbm.channels=16\nclock=1GHz\nstack.buffering=3\nhbm={type: ddr5}\n");
  return all;
}

const RegisteredTarget configs_entry({"configs", {{read_config, config_seeds}}});

}  // namespace
}  // namespace xsim::fuzz
