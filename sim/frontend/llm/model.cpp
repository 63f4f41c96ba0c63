#include "sim/frontend/llm/model.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace xsim {

Count Model::local_reach() const {
  if (chunk > 0) return chunk;
  if (window == 0 || !uses_window) return 0;
  return is_bidirectional ? window / 2 + 1 : window;
}

Model::Mixer Model::mixer_of(Count layer) const {
  const bool may_slide = local_reach() > 0 && (!is_last_layer_full || layer != layers - 1);
  const Mixer attention = may_slide ? Mixer::local : Mixer::full;
  if (!pattern.empty()) {
    const char letter = pattern[layer % pattern.size()];
    if (letter != '*') return letter == 'M' ? Mixer::recurrent : Mixer::none;
  } else if (!mixers.empty()) {
    const Mixer listed = mixers[layer % mixers.size()];
    return listed == Mixer::local ? attention : listed;
  } else if (recurrence != Recurrence::none &&
             (attention_period == 0
                  ? !recurs_in_parallel
                  : layer % attention_period != attention_offset.value_or(attention_period - 1))) {
    return Mixer::recurrent;
  }
  const bool is_full = layer < full_layers_first || layer >= sliding_layers_end.value_or(layers) ||
                       (full_layer_period > 0 && (layer + 1) % full_layer_period == 0);
  return is_full ? Mixer::full : attention;
}

bool Model::recurs_beside(Count layer) const {
  return recurs_in_parallel && recurrence != Recurrence::none && mixer_of(layer) < Mixer::recurrent;
}

Model::Ffn Model::ffn_of(Count layer) const {
  if (!pattern.empty()) {
    const char letter = pattern[layer % pattern.size()];
    return letter == '-' ? Ffn::dense : letter == 'E' ? Ffn::experts : Ffn::none;
  }
  const bool routes =
      experts > 0 && layer >= dense_layers_first &&
      layer % expert_layer_period == expert_layer_offset.value_or(expert_layer_period - 1) &&
      !std::ranges::binary_search(dense_layers, layer);
  return routes ? Ffn::experts : Ffn::dense;
}

bool Model::is_rotary(Count layer) const {
  if (positions != Positions::rotary) return false;
  if (!rotates.empty()) return rotates[layer % rotates.size()];
  return unrotated_period == 0 || (layer + 1) % unrotated_period != 0;
}

Count Model::cache_owner(Mixer mixer) const {
  Count layer = cacheless_layers > 0 ? layers - cacheless_layers - 1 : -1;
  while (layer >= 0 && mixer_of(layer) != mixer) --layer;
  return layer;
}

bool Model::has(Mixer mixer) const {
  for (Count layer = 0; layer < layers; ++layer) {
    if (mixer_of(layer) == mixer || (mixer == Mixer::recurrent && recurs_beside(layer)))
      return true;
  }
  return false;
}

bool Model::has(Ffn ffn) const {
  for (Count layer = 0; layer < layers; ++layer) {
    if (ffn_of(layer) == ffn) return true;
  }
  return false;
}

std::string Model::position_warning(Count tokens) const {
  if (positions != Positions::learned || tokens <= max_positions) return "";
  return fmt::format(
      "the model has {} positions and the request {} tokens; it is timed as if it had enough",
      max_positions, tokens);
}

Count Model::fixed_tokens() const {
  // An image has a class token besides its patches.
  if (patch > 0) return checked_add(product(image_size / patch, image_size / patch), 1);
  return mel_bins > 0 ? source_positions : 0;
}

Model Model::encoder() const {
  Model own = *this;
  own.is_encoder = own.is_bidirectional = true;
  own.head = Head::none;
  own.layers = std::exchange(own.encoder_layers, 0);
  if (encoder_intermediate > 0) own.intermediate = encoder_intermediate;
  if (encoder_heads > 0 && encoder_heads != heads) {
    own.heads = own.kv_heads = own.full_kv_heads = encoder_heads;
    own.head_dim = own.full_head_dim = std::max<Count>(1, product(heads, head_dim) / encoder_heads);
  }
  if (mel_bins > 0) own.max_positions = source_positions;
  return own;
}

}  // namespace xsim
