#include "sim/frontend/llm/model_tensors.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/base/text.hpp"
#include "sim/ops/matmul/matmul.hpp"

namespace xsim {

ModelTensors::ModelTensors(const Model& whole, const LlmRequest& asked, const ModelFormats& chosen,
                           Location place, StorageList& storages, Inventory& inventory)
    : model(whole),
      request(asked),
      formats(chosen),
      precision(chosen.precision),
      where(std::move(place)),
      batch(ceil_div(asked.batch, asked.micro_batches * asked.data_parallel)),
      heads(ModelAxis{"heads", whole.heads}),
      storages_(&storages),
      inventory_(&inventory) {
  residual = per_token("residual", model.hidden);
  normed = per_token("normed", model.hidden);
  projected = per_token("projected", model.hidden);
}

MatrixFormat ModelTensors::format_of(const std::string& name, MatrixRole role, Count k,
                                     Count layer) {
  MatrixFormat format = formats.of(role, layer);
  const Dtype asked = std::exchange(format.weights, dtype_for_rows(format.weights, k));
  if (format.weights != asked)
    inventory_->notes.insert(fmt::format(
        "rows of {} values are no whole blocks of {}, so they fall back on {}, as in llama.cpp", k,
        info(asked).name, info(format.weights).name));
  check_row_length(format.weights,
                   k == model.hidden ? "hidden_size" : "the input's width in " + name, k);
  check_sparsity(format.sparsity, format.weights);
  return format;
}

/// Neighbours that the checkpoint does not tell apart are one matrix.
std::vector<MatrixSpec> ModelTensors::known_matrices(const std::vector<MatrixSpec>& matrices,
                                                     Count layer) const {
  std::vector<MatrixSpec> known;
  for (MatrixSpec matrix : matrices) {
    matrix.role = formats.known_role(matrix.role, layer);
    if (!known.empty() && known.back().role == matrix.role) {
      known.back().n = known.back().n + matrix.n;
    } else {
      known.push_back(std::move(matrix));
    }
  }
  return known;
}

Linear ModelTensors::linear(const std::string& name, const std::vector<MatrixSpec>& matrices,
                            const Size& k, const LayerSet& layers, Count rows, Count experts) {
  Linear result{0, k};
  for (const MatrixSpec& matrix : known_matrices(matrices, layers.first)) {
    const MatrixFormat format = format_of(name, matrix.role, k.whole(), layers.first);
    count_matrix(matrix, format, k.whole(), layers, experts);
    auto part = std::ranges::find(result.parts, format, &Linear::Part::format);
    if (part == result.parts.end())
      part = result.parts.insert(part, {'_' + name_in(matrix_role_names, matrix.role), 0, format});
    part->n = part->n + matrix.n;
    if (matrix.has_bias) part->bias.emplace();
    result.n = result.n + matrix.n;
  }
  if (result.parts.size() == 1) result.parts.front().suffix.clear();
  for (Linear::Part& part : result.parts) {
    const auto weights = [&](const char* ending, std::vector<Size> shape, Dtype dtype) {
      if (experts > 0) shape.insert(shape.begin(), experts / request.expert_parallel);
      return add({name + part.suffix + ending, std::move(shape), dtype,
                  experts > 0 ? Content::experts : Content::weights, layers.count, layers.place});
    };
    part.weights = weights("", {part.n, k}, part.format.weights);
    if (part.bias) part.bias = weights("_bias", {part.n}, precision.activations);
    if (part.format.input)
      part.input = add({name + part.suffix + "_input",
                        {rows > 0 ? rows : prompt_rows(), k},
                        *part.format.input});
  }
  return result;
}

TensorRef ModelTensors::gains(const std::string& name, std::vector<Size> shape,
                              const LayerSet& layers) {
  Count values = layers.count;
  for (const Size& extent : shape) values = product(values, extent.whole());
  count_gains(values);
  return add({name, std::move(shape), precision.activations, Content::weights, layers.count,
              layers.place});
}

/// `values` are those of one expert, if there are `experts`.
void ModelTensors::count(const WeightPart& part, Count values, Count experts) {
  const Count copies = std::max<Count>(1, experts);
  inventory_->parameters = checked_add(inventory_->parameters, product(values, copies));
  if (experts > 0) inventory_->skipped_parameters += values * (experts - model.experts_per_token);
  std::vector<WeightPart>& parts = inventory_->weights;
  auto same = std::ranges::find_if(parts, [&](const WeightPart& other) {
    return other.part == part.part && other.dtype == part.dtype &&
           other.input_dtype == part.input_dtype;
  });
  if (same == parts.end()) same = parts.insert(same, {part.part, part.dtype, part.input_dtype});
  same->layers += part.layers;
  same->bytes = checked_add(same->bytes, product(part.bytes, copies));
}

void ModelTensors::count_matrix(const MatrixSpec& matrix, const MatrixFormat& format, Count k,
                                const LayerSet& layers, Count experts) {
  const MatmulTask all{
      .shape = {1, matrix.n.whole(), k}, .batch = layers.count, .sparsity = format.sparsity};
  const Count rows = product(layers.count, all.shape.n);
  const Count stored = all.weight_bytes(format.weights);
  count(
      {name_in(matrix_role_names, matrix.role), std::string(info(format.weights).name),
       std::string(info(format.input.value_or(precision.activations)).name), layers.count, stored},
      product(rows, k), experts);
  inventory_->pruned_bytes +=
      product(std::max<Count>(0, tile_bytes(format.weights, rows, k) - stored),
              std::max<Count>(1, experts / request.expert_replicas()));
  if (matrix.has_bias) count_gains(rows, experts);
}

void ModelTensors::count_gains(Count values, Count experts) {
  const std::string dtype(info(precision.activations).name);
  count({"vectors", dtype, dtype, 0, row_bytes(precision.activations, values)}, values, experts);
}

}  // namespace xsim
