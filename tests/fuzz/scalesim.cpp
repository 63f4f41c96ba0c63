#include "sim/frontend/workload_loader.hpp"
#include "sim/machine/machine_loader.hpp"
#include "tests/fuzz/inputs.hpp"

namespace xsim::fuzz {
namespace {

constexpr const char* sample_folder = "../shared/systolic/samples";

std::vector<std::string> cfg_seeds() {
  return joined({samples(sample_folder, ".cfg"),
                 {"[architecture_presets]\nArrayHeight: 8\nArrayWidth = 4\nDataflow: os\n"
                  "IfmapSramSzkB: 6\nInterfaceBandwidth: USER\nBandwidth: 10,20\n"
                  "IfmapSRAMBankBandwidth: 5\nFilterSRAMBankBandwidth: 2\n"}});
}

std::vector<std::string> topology_seeds() {
  return joined({samples(sample_folder, ".csv", 4),
                 {"Layer;M;N;K;Sparsity\nfc;4;8;16;2:4\n", "DP1,8,8,3,3,4,1,2,\n",
                  "K,M,N,Layer,Notes\n\"1,024\",2,3,a,x\n#1,2,3\n#REF!,1,1\nTotal,1,1\n",
                  "Layer,Height,Width,Filter H,Filter W,Filters,Channels,Stride H,Stride "
                  "W\nc,8,8,3,3,4,2,2,1\n"}});
}

Parser topology(const std::string& rounds_up) {
  return {[rounds_up](const std::string& input) {
            load_workload(saved("layers.csv", input),
                          {{parse_override("scalesim.round_up=" + rounds_up)}, {}});
          },
          topology_seeds};
}

const RegisteredTarget scalesim_entry(
    {"scalesim",
     {{[](const std::string& input) { load_machine(saved("chip.cfg", input)); }, cfg_seeds},
      topology("false"),
      topology("true")}});

}  // namespace
}  // namespace xsim::fuzz
