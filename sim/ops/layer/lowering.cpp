// One kernel for a whole layer of a decode step. A block takes a sequence, and its activations
// never leave the core: each is a buffer with a slot for every `head_dim` values.

#include "sim/compile/lowering/tiles.hpp"
#include "sim/ops/layer/layer.hpp"

namespace xsim {
namespace {

struct LayerPlan {
  Count stages = 1;
  Count keys_per_tile = 1;

  [[nodiscard]] Tiling keys() const {
    return Tiling()
        .set("tile_n", keys_per_tile, Tiling::Role::tile_side)
        .set("stages", stages, Tiling::Role::schedule);
  }
};

class LayerKernel {
 public:
  LayerKernel(Call& call, const LayerTask& task, const LayerPlan& plan, ArithmeticPath path,
              const TaskContext& context)
      : task_(task),
        plan_(plan),
        path_(path),
        precision_(context.op->precision),
        width_(task.attention.head_dim),
        kernel_(call, "layer", task.attention.batch) {
    for (const char* name :
         {"residual", "gain", "qkv", "keys", "values", "out", "gain2", "gate_up", "down"})
      tensors_.push_back(kernel_.tensor(name, context.tensors[tensors_.size()]));
    kv_len_ =
        kernel_.size("kv_len", task.attention.kv_len + context.step * task.attention.kv_growth);
    const auto row = [&](const char* name, Dtype dtype, Count values) {
      return kernel_.buffer(name, dtype, 1, width_, ceil_div(values, width_));
    };
    x_ = row("X", precision_.activations, task.hidden);
    in_ = row("In", path.dtype, std::max(task.hidden, task.attention.heads * width_));
    sums_ = row("Sums", Dtype::fp32,
                std::max({task.hidden, task.attention.query_pitch,
                          2 * round_up(task.intermediate, width_)}));
    gated_ = row("Gated", path.dtype, task.intermediate);
    gain_ = row("Gain", precision_.activations, 2 * width_);
    new_kv_ = row("NewKv", precision_.kv, 2 * width_);
    statistics_ = kernel_.buffer("Stats", Dtype::fp32, 1, statistics_per_row, 1);
    weights_ = kernel_.buffer("W", precision_.weights, width_, width_, plan.stages);
    kv_ = kernel_.buffer("Kv", precision_.kv, plan.keys_per_tile, width_, 2 * plan.stages);
    scores_ = kernel_.buffer("Scores", Dtype::fp32, 1, plan.keys_per_tile, 2);
    probabilities_ = kernel_.buffer("Probabilities", path.dtype, 1, plan.keys_per_tile, 2);
    mixed_ = row("Mixed", Dtype::fp32, width_);
    query_ = row("Query", path.dtype, width_);
    wide_weights_ = {kernel_, "WideW", precision_.weights, path, width_, width_, 1};
    wide_kv_ = {kernel_, "WideKv", precision_.kv, path, plan.keys_per_tile, width_, 1};
  }

  void write() {
    const Expr residual = kernel_.let(
        "x", tensors_[0] + kernel_.block() * row_bytes(precision_.activations, task_.hidden));
    const auto place = [&](const Expr& i, const Expr& count) {
      return Region{residual + i * row_bytes(precision_.activations, width_), 1, count};
    };
    const auto add_residual = [&] {
      each_slot(task_.hidden, [&](const Expr& i, const Expr& count) {
        kernel_.vector(VectorFunction::accumulate, {at(x_, i), at(sums_, i)}, 1, count);
      });
    };
    each_slot(task_.hidden,
              [&](const Expr& i, const Expr& count) { kernel_.load(at(x_, i), place(i, count)); });
    normalise(tensors_[1]);
    project(in_, tensors_[2], task_.attention.query_pitch, task_.hidden, 0);
    attend();
    project(in_, tensors_[5], task_.hidden, task_.attention.heads * width_, 0);
    add_residual();
    normalise(tensors_[6]);
    const Count up = ceil_div(task_.intermediate, width_);
    project(in_, tensors_[7], task_.intermediate, task_.hidden, 0);
    project(in_, tensors_[7] + tile_bytes(precision_.weights, task_.intermediate, task_.hidden),
            task_.intermediate, task_.hidden, up);
    each_slot(task_.intermediate, [&](const Expr& i, const Expr& count) {
      kernel_.vector(VectorFunction::swiglu, {at(gated_, i), at(sums_, i), at(sums_, i + up)}, 1,
                     count);
    });
    project(gated_, tensors_[8], task_.hidden, task_.intermediate, 0);
    add_residual();
    each_slot(task_.hidden,
              [&](const Expr& i, const Expr& count) { kernel_.store(at(x_, i), place(i, count)); });
  }

 private:
  static Operand at(const Operand& buffer, const Expr& slot) { return {buffer.buffer, slot}; }

  void each_slot(Count values, const std::function<void(const Expr&, const Expr&)>& body) {
    kernel_.loop("i", 0, ceil_div(values, width_), 1,
                 [&](const Expr& i) { body(i, extent_at(i * width_, width_, values)); });
  }

  void normalise(const Expr& gains) {
    each_slot(task_.hidden, [&](const Expr& i, const Expr& count) {
      kernel_.vector(VectorFunction::square_sum, {statistics_, at(x_, i)}, 1, count, equal(i, 0));
    });
    each_slot(task_.hidden, [&](const Expr& i, const Expr& count) {
      kernel_.load(gain_, {gains + i * row_bytes(precision_.activations, width_), 1, count});
      kernel_.vector(VectorFunction::norm_apply, {at(in_, i), at(x_, i), gain_, statistics_}, 1,
                     count);
    });
  }

  void project(const Operand& input, const Expr& weights, Count n, Count k, Count first_slot) {
    each_slot(n, [&](const Expr& j, const Expr& cols) {
      each_slot(k, [&](const Expr& i, const Expr& depth) {
        kernel_.load(weights_, StreamTile{0, j * width_, i * width_, cols, depth}.in(
                                   weights, precision_.weights, k));
        kernel_.matmul({at(sums_, j + first_slot), at(input, i),
                        wide_weights_.widen(kernel_, weights_, cols, depth)},
                       1, cols, depth, less(0, i), true, path_.on_lanes);
      });
    });
  }

  void attend() {
    const AttentionTask& shape = task_.attention;
    const Count token_bytes = row_bytes(precision_.kv, width_);
    const auto cache = [&](std::size_t which, const Expr& head, const Expr& token) {
      return tensors_[3 + which] +
             ((kernel_.block() * shape.kv_heads + head) * shape.kv_capacity + token) * token_bytes;
    };
    kernel_.loop("head", 0, shape.kv_heads, 1, [&](const Expr& head) {
      for (const std::size_t which : {0, 1}) {
        kernel_.vector(
            which == 0 ? VectorFunction::rope : VectorFunction::convert,
            {new_kv_, at(sums_, shape.heads + static_cast<Count>(which) * shape.kv_heads + head)},
            1, width_);
        kernel_.store(new_kv_, {cache(which, head, kv_len_ - 1), 1, width_});
      }
    });
    kernel_.add(Verb::wait, 0, {}, {});
    kernel_.loop("head", 0, shape.heads, 1, [&](const Expr& head) {
      kernel_.vector(VectorFunction::rope, {query_, at(sums_, head)}, 1, width_);
      kernel_.loop("key", 0, kv_len_, plan_.keys_per_tile, [&](const Expr& key) {
        const Expr count = kernel_.let("count", clipped(key, plan_.keys_per_tile, kv_len_));
        const auto fetch = [&](std::size_t which) {
          kernel_.load(kv_,
                       {cache(which, head / (shape.heads / shape.kv_heads), key), count, width_});
          return wide_kv_.widen(kernel_, kv_, count, width_);
        };
        kernel_.matmul({scores_, query_, fetch(0)}, 1, count, width_, {}, true, path_.on_lanes);
        kernel_.vector(VectorFunction::online_softmax, {probabilities_, scores_, statistics_}, 1,
                       count, equal(key, 0));
        kernel_.when(less(0, key), [&] {
          kernel_.vector(VectorFunction::rescale, {mixed_, statistics_}, 1, width_);
        });
        kernel_.matmul({mixed_, probabilities_, fetch(1)}, 1, width_, count, less(0, key), false,
                       path_.on_lanes);
      });
      kernel_.vector(VectorFunction::normalize, {at(in_, head), mixed_, statistics_}, 1, width_);
    });
  }

  LayerTask task_;
  LayerPlan plan_;
  ArithmeticPath path_;
  Precision precision_;
  Count width_;
  KernelBuilder kernel_;
  std::vector<Expr> tensors_;
  Expr kv_len_;
  Operand x_, in_, sums_, gated_, gain_, new_kv_, statistics_, weights_, kv_, scores_,
      probabilities_, mixed_, query_;
  Widener wide_weights_, wide_kv_;
};

}  // namespace

Mapping map_task(const LayerTask& task, const TaskContext& context) {
  const Target target(context, path_for(*context.machine, context.op->precision.activations), true);
  const auto write = [&](const LayerPlan& plan) {
    Call call;
    LayerKernel(call, task, plan, target.path, context).write();
    return call;
  };
  Mapping mapping = choose_plan(context, [&](Ranking& ranking) {
    for (const Count stages : ranking.stages()) {
      for (const Count keys : ranking.choices("tile_n", {256, 64, 16})) {
        const LayerPlan plan{stages, keys};
        const Kernel kernel = write(plan).kernel;
        // The kernel is bound by memory round trips, which more stages and longer tiles reduce.
        const double trips = (real(task.weight_values()) /
                                  real(product(task.attention.head_dim, task.attention.head_dim)) +
                              real(task.attention.heads * ceil_div(task.attention.kv_len, keys))) /
                             real(stages);
        if (ranking.resident(target, kernel.buffer_bytes(false), kernel.buffer_bytes(true)) > 0)
          ranking.offer(plan, trips * target.memory_latency);
      }
    }
  });
  mapping.calls.push_back(write(*mapping.best<LayerPlan>()));
  return mapping;
}

}  // namespace xsim
