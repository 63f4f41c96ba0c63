#include "sim/serving/requests/request_file.hpp"
#include "sim/serving/settings.hpp"
#include "sim/studies/serving_tables/serving_table.hpp"
#include "tests/fuzz/inputs.hpp"

namespace xsim::fuzz {
namespace {

std::vector<std::string> request_seeds() {
  return {"arrival_ms;input_tokens;output_tokens;shared_prefix_tokens\n0,5;1.024;8;16\nTotal;1\n",
          "TIMESTAMP,ContextTokens,GeneratedTokens\n2023-11-16 18:17:03.97996+01:00,4808,10\n",
          R"({"timestamp": 0, "input_length": 600, "output_length": 5, "hash_ids": [0, 1]})"};
}

void read_serving_keys(const std::string& input) {
  const Documents documents("serving.yaml", input);
  static_cast<void>(serving::read_settings(read_yaml_file(documents.path), ""));
}

void read_engine_file(const std::string& input) {
  const Node keys = Node::map("serving", {}).set("rate", "1");
  static_cast<void>(serving::read_settings(keys, saved("engine.yaml", input)));
}

void read_serving_rows(const std::string& input) {
  refuse_outside_paths(input);
  const std::string path = saved("runs.csv", input);
  if (is_serving_table(path)) static_cast<void>(read_serving_table({path}, "h100"));
}

const RegisteredTarget serving_entry(
    {"serving",
     {{[](const std::string& input) {
         static_cast<void>(serving::read_request_file(saved("requests", input)));
       },
       request_seeds},
      {read_serving_keys,
       [] {
         return std::vector<std::string>{
             "{rate: 2, draft_tokens: 2, acceptance_length: 1.5, prefill: {replicas: 2}, max_ttft: "
             "1 s}"};
       }},
      {read_engine_file, [] { return samples("configs/engines", ".yaml"); }},
      {read_serving_rows, [] { return samples("../shared/systems", ".csv", 3); }}}});

}  // namespace
}  // namespace xsim::fuzz
