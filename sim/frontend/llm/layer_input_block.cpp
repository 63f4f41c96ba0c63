#include "sim/frontend/llm/blocks.hpp"
#include "sim/ops/rows/rows.hpp"

namespace xsim {
namespace {

/// Every chip of a group has the whole block.
class LayerInput final : public Block {
 public:
  LayerInput(ModelTensors& tensors, const LayerSet& layers)
      : tensors_(tensors),
        layers_(layers.count),
        width_(tensors.model.layer_input_width),
        gate_(tensors.linear("layer_input_gate", {{MatrixRole::layer_input_gate, width_}},
                             tensors.model.hidden, layers)),
        out_(tensors.linear("layer_input_out",
                            {{MatrixRole::layer_input_out, tensors.model.hidden}}, width_, layers)),
        gain_(tensors.norm_gains("layer_input_gain", layers)),
        gates_(tensors.per_token("layer_input_gates", width_)) {}

  [[nodiscard]] std::vector<Stage> stages(const Pass& pass,
                                          const std::string& group) const override {
    LayerWriter layer(tensors_, pass, group);
    layer.project("layer_input_gate", gate_, tensors_.residual, gates_);
    layer.add("layer_input_swiglu", "swiglu",
              {dense_rows(VectorFunction::swiglu, layer.rows, width_),
               {gates_, gates_, tensors_.layer_inputs}});
    layer.project("layer_input_out", out_, gates_, tensors_.projected);
    layer.norm("layer_input_norm", gain_, tensors_.projected, tensors_.projected);
    layer.add_to_residual("layer_input_add", tensors_.projected);
    return {{layer.ops, layers_}};
  }

 private:
  const ModelTensors& tensors_;
  Count layers_;
  Count width_;
  Linear gate_, out_;
  TensorRef gain_, gates_;
};

}  // namespace

std::unique_ptr<Block> make_layer_input(ModelTensors& tensors, const LayerSet& layers) {
  return std::make_unique<LayerInput>(tensors, layers);
}

}  // namespace xsim
