#include "sim/cli/examples.hpp"

#include <map>

namespace xsim {

std::vector<std::string> examples_of(const std::string& command) {
  static const std::map<std::string, std::vector<std::string>> examples{
      {"",
       {"xsim npu llm", "xsim npu llm --set hbm.channels=16 --format json",
        "xsim compare cpu a100 h100 llm", "xsim describe systolic"}},
      {"run",
       {"xsim npu llm", "xsim h100 mixtral-8x7b --weight-dtype int4 --set llm.batch=8",
        "xsim npu tiny-llm --fidelity exact --format json", "xsim a100 llm --html llm.html"}},
      {"compare",
       {"xsim compare cpu a100 h100 llm", "xsim compare t4 l4 matmul --dtype int8 --format csv"}},
      {"tune", {"xsim tune a100 linear -o best.yaml", "xsim a100 linear --tilings best.yaml"}},
      {"capacity", {"xsim capacity h100 llm --tpot 20ms"}},
      {"serve",
       {"xsim serve h100 llm --rate 5 --html serving.html",
        "xsim serve npu tiny-llm --concurrency 16 --set serving.engine=sglang"}},
      {"plan", {"xsim plan h100 h200 llama-3.3-70b --rate 20 --ttft 1s --tpot 40ms"}},
      {"advise", {"xsim advise npu llm"}},
      {"crossover",
       {"xsim crossover a100 linear --vary m=1..4096 --baseline bf16 --against w4a16,int8",
        "xsim crossover h100 llm --against w4a16,fp8,w4a16+kv:fp8 --metric tpot",
        "xsim crossover a100 linear --baseline w4a16 --against int8 --vary m=1..1024 --vary "
        "bandwidth=1TB/s..8TB/s"}},
      {"dispatch",
       {"xsim dispatch cpu a100 square --vary size=8..1024",
        "xsim dispatch cpu square --vary size=8..512 --policy policy.json"}},
      {"policy",
       {"xsim policy policy.json",
        "xsim policy policy.json --measurements times.csv --header policy.hpp"}},
      {"sweep",
       {"xsim sweep npu llm --vary buffer.size=2MiB,8MiB --vary hbm.channels=16,32 -o designs"}},
      {"validate",
       {"xsim validate a100 times.csv", "xsim validate fitted.yaml times.csv --rows odd"}},
      {"calibrate",
       {"xsim calibrate a100 times.csv --rows even -o fitted.yaml",
        "xsim calibrate a100 times.csv --free clock -o fitted.yaml"}},
      {"kernels", {"xsim kernels -o times.csv", "xsim kernels linear --threads 1"}},
      {"crosscheck", {"xsim crosscheck -o host", "xsim host/fitted.yaml tiny-llm"}},
      {"probe", {"xsim probe -o host.yaml", "xsim host.yaml tiny-llm"}},
      {"verify", {"xsim verify npu tiny-llm"}},
      {"describe",
       {"xsim describe", "xsim describe cache", "xsim describe npu --set array.count=8",
        "xsim describe --schema config"}},
      {"trace", {"xsim trace npu matmul -o matmul.trace", "xsim trace npu llm -o llm.bin"}},
      {"replay",
       {"xsim trace npu tiny-llm | xsim replay npu -",
        "xsim replay memory/ddr4 accesses.dramsim3 --dram-log commands.csv"}}};
  const auto found = examples.find(command);
  return found == examples.end() ? std::vector<std::string>{} : found->second;
}

}  // namespace xsim
