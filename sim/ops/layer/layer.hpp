#pragma once

#include "sim/ops/attention/attention.hpp"

namespace xsim {

/// A whole layer of a decode step. Tensors: the residual; then the gains, QKV weights, keys, values
/// and output weights of attention; then the gains, gate and up, and down weights of the FFN.
struct LayerTask {
  AttentionTask attention;
  Count hidden = 1;
  Count intermediate = 1;

  [[nodiscard]] Count weight_values() const {
    return product(hidden,
                   attention.query_pitch + attention.heads * attention.head_dim + 3 * intermediate);
  }
};

std::vector<TaskOperand> operands_of(const LayerTask& task, const Precision& precision);
Work work_of(const LayerTask& task, const Precision& precision, Count step);
std::string signature_of(const LayerTask& task);
Mapping map_task(const LayerTask& task, const TaskContext& context);
void compute_reference(const LayerTask& task, const ReferenceContext& run);
inline void skip_to_middle_step(LayerTask& task) { skip_to_middle_step(task.attention); }

}  // namespace xsim
