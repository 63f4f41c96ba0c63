#pragma once

#include "sim/compile/fusion.hpp"
#include "sim/frontend/llm/model.hpp"
#include "sim/frontend/precision.hpp"
#include "sim/ir/graph/workload.hpp"

namespace xsim {

constexpr Count usual_prompt_tokens = 2048;
constexpr Count usual_output_tokens = 128;

/// What is asked of a model.
struct LlmRequest {
  Node model;
  Count batch = 1;
  Count cached_tokens = 0;
  /// These two are 0 if the workload does not say.
  Count prompt_tokens = 0;
  Count output_tokens = 0;
  Count tensor_parallel = 1;
  Count pipeline_parallel = 1;
  /// 0 for as many as the stages and the batch allow.
  Count micro_batches = 0;
  Count seed = 0;
  double routing_skew = 0;
  Fusion fusion = Fusion::none;
  /// The dtype of the embedding and the output head, if the workload says.
  std::optional<Dtype> head_dtype{};
  /// The same for the layers' matmuls.
  std::optional<Precision> linear_dtype{};
  Sparsity sparsity{};
  Count expert_parallel = 1;
  Count data_parallel = 1;
  /// The prompt is a draft that a decode step checks, so it runs as decoding does.
  bool checks_draft = false;
  /// The most routings of tokens to experts that are drawn for a pass.
  Count max_routings = 512;

  /// The replicas whose tokens meet in the same experts.
  [[nodiscard]] Count expert_replicas() const {
    return std::max<Count>(1, expert_parallel / tensor_parallel);
  }
};

/// Builds the whole model's graph, and then shards, fuses and places it as `request` asks. One
/// layer's ops stand for all layers and steps, so the size of the result depends on neither.
Workload build_llm(const Model& model, LlmRequest request, const PrecisionChoice& stated,
                   const Location& where);

}  // namespace xsim
