#pragma once

#include "sim/workload/model.hpp"
#include "sim/workload/workload.hpp"

namespace xsim {

enum class Fusion { none, epilogues, layer };

/// What is asked of a model.
struct LlmRequest {
  Node model;
  Count batch = 1;
  Count cached_tokens = 0;
  Count prompt_tokens = 1;
  Count output_tokens = 1;
  Count tensor_parallel = 1;
  Fusion fusion = Fusion::none;
};

/// One layer's ops stand for all layers and steps, so the size of the result depends on neither.
Workload build_llm(const Model& model, const LlmRequest& request, const Precision& precision,
                   const Location& where);

}  // namespace xsim
