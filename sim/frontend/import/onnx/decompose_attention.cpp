// ONNX's Attention and ONNX Runtime's three forms of it, each as one node with an AttentionTask.
#include <fmt/format.h>

#include "sim/frontend/import/onnx/decompositions.hpp"

namespace xsim::onnx_import {
namespace {

/// Each is [batch][heads][tokens][width], in whichever order the file has it.
struct Heads {
  const Tensor* queries = nullptr;
  const Tensor* keys = nullptr;
  const Tensor* values = nullptr;
};

class AttentionParts {
 public:
  AttentionParts(const GraphNode& node, GraphBuilder& builder) : node_(node), builder_(builder) {}

  Tensors standard() {
    const bool is_split = node_.input(0, 3).rank() == 4;
    const auto heads = [&](std::size_t index, const char* key) {
      return is_split ? &node_.input(index, 4)
                      : by_head(node_.input(index, 3), node_.positive(key));
    };
    const Heads given{heads(0, "q_num_heads"), heads(1, "kv_num_heads"), heads(2, "kv_num_heads")};
    Tensors outputs = attend(given, past_tokens(4), node_.integer("is_causal", 0) != 0);
    if (!is_split) outputs[0] = by_token(*outputs[0]);
    return outputs;
  }

  Tensors multi_head() {
    const Count heads = node_.positive("num_heads");
    const Tensor& first = node_.input(0, 3);
    Heads given;
    if (first.rank() == 5) {
      given = unpack(first, {heads, heads, heads}, first.side(4), first.side(4));
    } else if (const Tensor& keys = node_.input(1, 3); keys.rank() == 5) {
      given = unpack(keys, {0, heads, heads}, keys.side(4), keys.side(4));
      given.queries = by_head(first, heads);
    } else {
      Count column = 0;
      const auto projected = [&](std::size_t index) {
        const Tensor* tensor = &node_.input(index, 3);
        if (tensor->rank() == 4) return tensor;
        if (const Tensor* bias = node_.optional(3))
          tensor = builder_.plus(tensor, builder_.view(bias, {tensor->side(2)}, column));
        column += tensor->side(2);
        return by_head(*tensor, heads);
      };
      given = {projected(0), projected(1), projected(2)};
    }
    Tensors outputs = attend(given, past_tokens(6), node_.integer("unidirectional", 0) != 0);
    outputs[0] = by_token(*outputs[0]);
    return outputs;
  }

  Tensors grouped() {
    const Count heads = node_.positive("num_heads");
    const Count kv_heads = node_.positive("kv_num_heads");
    const Tensor& first = node_.input(0, 3);
    const Count width = first.side(2) / (heads + 2 * kv_heads);
    Heads given = node_.optional(1) == nullptr
                      ? unpack(first, {heads, kv_heads, kv_heads}, width, width)
                      : Heads{by_head(first, heads), by_head(node_.input(1, 3), kv_heads),
                              by_head(node_.input(2, 3), kv_heads)};
    rotate(given);
    // A buffer that past and present share may be longer than what it holds.
    const Tensor* total = node_.optional(6);
    const Count past = total != nullptr && total->values && total->size() == 1
                           ? std::max<Count>(0, whole(total->values->front()) - first.side(1))
                           : past_tokens(3);
    Tensors outputs = attend(given, past, true, node_.integer("local_window_size", 0));
    outputs[0] = by_token(*outputs[0]);
    return outputs;
  }

  /// With the projection before it. Its past and present hold the keys and then the values.
  Tensors projecting() {
    const bool is_quantised = node_.is("QAttention");
    const Count heads = node_.positive("num_heads");
    const Tensor* packed = builder_.plus(builder_.apply(is_quantised ? "MatMulInteger" : "MatMul",
                                                        {&node_.input(0, 3), &node_.input(1, 2)}),
                                         node_.optional(2));
    const auto width = [&](std::size_t index) {
      return node_.positive("qkv_hidden_sizes", packed->side(2) / 3, index) / heads;
    };
    Heads given = unpack(*packed, {heads, heads, heads}, width(0), width(2));
    rotate(given);
    const Tensors outputs =
        attend(given, past_tokens(is_quantised ? 8 : 4), node_.integer("unidirectional", 0) != 0);
    Shape present = outputs[2]->shape;
    present.insert(present.begin(), 2);
    return {by_token(*outputs[0]),
            width(0) == width(2) ? builder_.view(outputs[1]->root(), present) : nullptr};
  }

 private:
  [[nodiscard]] Count past_tokens(std::size_t index) const {
    return node_.optional(index) != nullptr ? node_.input(index, 4).side(-2) : 0;
  }

  const Tensor* by_head(const Tensor& tokens, Count heads) {
    if (tokens.side(2) % heads != 0)
      throw ValueError(fmt::format("{} heads do not divide {} values", heads, tokens.side(2)));
    return builder_.view(&tokens, {tokens.side(0), heads, tokens.side(1), tokens.side(2) / heads});
  }
  const Tensor* by_token(const Tensor& heads) {
    return builder_.view(&heads, {heads.side(0), heads.side(2), heads.side(1) * heads.side(3)});
  }

  Heads unpack(const Tensor& packed, const std::array<Count, 3>& heads, Count key_width,
               Count value_width) {
    Count offset = 0;
    const auto next = [&](Count count, Count width) {
      const Tensor* part =
          builder_.view(&packed, {packed.side(0), count, packed.side(1), width}, offset);
      offset += part->size();
      return part;
    };
    return {next(heads[0], key_width), next(heads[1], key_width), next(heads[2], value_width)};
  }

  void rotate(Heads& given) {
    if (node_.integer("do_rotary", 0) == 0) return;
    given.queries = builder_.apply("RotaryEmbedding", {given.queries});
    given.keys = builder_.apply("RotaryEmbedding", {given.keys});
  }

  /// Returns the result, and all keys and values, by head.
  Tensors attend(const Heads& given, Count past, bool is_causal, Count window = 0) {
    const Tensor& queries = *given.queries;
    const Tensor& keys = *given.keys;
    AttentionTask task{.batch = queries.side(0),
                       .heads = queries.side(1),
                       .kv_heads = keys.side(1),
                       .head_dim = queries.side(3),
                       .q_len = queries.side(2),
                       .kv_len = checked_add(past, keys.side(2))};
    const Count width = given.values->side(3);
    if (keys.shape != Shape{task.batch, task.kv_heads, keys.side(2), task.head_dim} ||
        given.values->shape != Shape{task.batch, task.kv_heads, keys.side(2), width} ||
        product(task.kv_heads, task.kv_len, task.head_dim) == 0 || task.heads % task.kv_heads != 0)
      throw ValueError(fmt::format("its queries [{}], keys [{}] and values [{}] do not go together",
                                   fmt::join(queries.shape, ", "), fmt::join(keys.shape, ", "),
                                   fmt::join(given.values->shape, ", ")));
    const auto cached = [&](Count cols) {
      return Shape{task.batch, task.kv_heads, task.kv_len, cols};
    };
    const Tensor* cache = builder_.graph.add(
        {.shape = cached(task.head_dim + width), .type = keys.type, .is_cache = true});
    GraphNode core{"Attention", {&queries, &keys, given.values}};
    // It also waits for its masks and its past.
    for (std::size_t i = 3; i < node_.inputs.size(); ++i) core.inputs.push_back(node_.inputs[i]);
    core.outputs = {builder_.graph.add({{task.batch, task.heads, task.q_len, width}, queries.type}),
                    builder_.view(cache, cached(task.head_dim)),
                    builder_.view(cache, cached(width), size_of(cached(task.head_dim)))};
    task.causal = is_causal && keys.side(2) > 0;
    if (task.causal) core.unmasked_queries = std::max<Count>(0, task.q_len - keys.side(2));
    task.q_len -= core.unmasked_queries;
    // Keys that no query sees are not read: those past the last query, or before every window.
    if (task.causal) task.kv_len = std::min(task.kv_len, past + task.q_len);
    if (task.causal && window > 0 && window < task.kv_len) {
      task.kv_len = std::min(task.kv_len, window - 1 + task.q_len);
      task.window = window < task.kv_len ? window : 0;
    }
    task.kv_capacity = task.kv_len;
    task.query_pitch = task.heads * task.head_dim;
    task.value_dim = width != task.head_dim ? width : 0;
    core.attention = task;
    builder_.append(core);
    return core.outputs;
  }

  const GraphNode& node_;
  GraphBuilder& builder_;
};

}  // namespace

std::optional<Tensors> decompose_attention(const GraphNode& node, GraphBuilder& builder) {
  AttentionParts parts(node, builder);
  if (node.is("Attention") && node.domain.empty()) return parts.standard();
  if (node.is("Attention QAttention")) return parts.projecting();
  if (node.is("MultiHeadAttention")) return parts.multi_head();
  if (node.is("GroupQueryAttention")) return parts.grouped();
  return std::nullopt;
}

}  // namespace xsim::onnx_import
