#include "sim/studies/validate/measurements.hpp"

#include "tests/fuzz/inputs.hpp"

namespace xsim::fuzz {
namespace {

void read_table(const std::string& input) {
  refuse_outside_paths(input);
  read_measurements(saved("times.csv", input), "", "a100");
}

std::vector<std::string> table_seeds() {
  return joined(
      {samples("../shared/silicon", ".csv", 3),
       {"A title\nop;m;n;k;dtype;Time us\nmatmul;1.024;\"8\";4 096;int8;1,5\n",
        "op\trows\tcols\trepeat\ttime_us\r\nsoftmax\t4\t8\t2\t1e3\r\n",
        "# m,n,k,notes,time_us\n\"1,024\",1,1,x,\"2,150\"\n# 1,1\n#REF!,1,1,,1\nTotal,,,,9\n",
        "device,model,batch,input_tokens,output_tokens,metric,value\n"
        "a100,gpt2,1,8,2,first_token_ms,3\nt4,gpt2,1,8,2,first_token_ms,9\n"}});
}

const RegisteredTarget measurements_entry({"measurements", {{read_table, table_seeds}}});

}  // namespace
}  // namespace xsim::fuzz
