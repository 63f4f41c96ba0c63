#pragma once

#include "tests/support/output.hpp"

namespace xsim::test {

using Words = std::vector<std::string>;

/// A small model, and a cache, in a folder of their own.
class Served {
 public:
  /// `command` and the machine come first, and `flags` follow the workload.
  [[nodiscard]] Words words(const std::string& command, const std::string& flags) const {
    Words all = split(command, " ");
    all.push_back(workload);
    std::ranges::copy(split(flags, " "), std::back_inserter(all));
    all.insert(all.end(), {"--cache", scratch.path("cache"), "--jobs", "1"});
    return all;
  }

  /// The figures of `serve` at the roofline, which is quickest.
  [[nodiscard]] nlohmann::json figures(const std::string& flags) const {
    const Process process =
        run_xsim(words("serve npu", "--fidelity roofline --format json " + flags));
    INFO(process.err);
    REQUIRE(process.exit_code == 0);
    return nlohmann::json::parse(process.out).at("serving");
  }

  Scratch scratch;
  std::string workload = scratch.write("small.yaml", R"(
llm:
  model: {num_hidden_layers: 2, hidden_size: 128, intermediate_size: 256, num_attention_heads: 4,
          num_key_value_heads: 2, vocab_size: 512}
  prompt_tokens: 24
  output_tokens: 8
serving: {rate: 500, count: 40, length_ratio: 0.5, max_step_tokens: 32}
)");
};

}  // namespace xsim::test
