#include "sim/ops/kv_append/kv_append.hpp"

#include <fmt/format.h>

#include "sim/compile/lowering/copy_kernel.hpp"
#include "sim/ops/common/reference.hpp"

namespace xsim {

std::vector<TaskOperand> operands_of(const KvAppendTask& task, const Precision& precision) {
  using enum TaskOperand::Access;
  const std::vector cache{task.batch, task.kv_heads, task.kv_capacity, task.head_dim};
  return {{"source",
           {task.batch, task.tokens, task.caches, task.kv_heads, task.head_dim},
           precision.activations},
          {"keys", cache, precision.kv, update, Content::kv_cache},
          {"values", cache, precision.kv, update, Content::kv_cache}};
}

Work work_of(const KvAppendTask& task, const Precision& precision, Count /*step*/) {
  const Count rows = product(task.caches, task.batch, task.tokens, task.kv_heads);
  return {0, 0, tile_bytes(precision.activations, rows, task.head_dim),
          tile_bytes(precision.kv, rows, task.head_dim)};
}

std::string signature_of(const KvAppendTask& task) {
  return fmt::format("kv_append batch={} tokens={} kv_heads={} head_dim={}{}", task.batch,
                     task.tokens, task.kv_heads, task.head_dim, task.caches == 1 ? " keys" : "");
}

Mapping map_task(const KvAppendTask& task, const TaskContext& context) {
  const Precision& precision = context.op->precision;
  const Count heads = task.kv_heads;
  const Count planes = task.caches * heads;
  CopyKernel copy("kv_append", {product(task.batch, planes), task.tokens, task.head_dim},
                  precision.activations, precision.kv, context);
  const Expr source = copy.kernel().tensor("source", context.tensors[0]);
  const Expr keys = copy.kernel().tensor("keys", context.tensors[1]);
  const Expr values = copy.kernel().tensor("values", context.tensors[2]);
  return copy.write(
      [&](const StreamTile& tile) {
        const Expr first_value = tile.plane / planes * product(task.tokens, task.source_pitch) +
                                 tile.plane % planes * task.head_dim;
        return tile.in(source + value_offset(precision.activations, first_value),
                       precision.activations, task.source_pitch);
      },
      [&](const StreamTile& tile) {
        const Expr cache =
            Expr::apply(Expr::Op::pick, {tile.plane / heads % task.caches, keys, values});
        const Expr head = tile.plane / planes * heads + tile.plane % heads;
        return tile.in(cache + head * tile_bytes(precision.kv, task.kv_capacity, task.head_dim),
                       precision.kv, task.head_dim);
      });
}

void compute_reference(const KvAppendTask& task, const ReferenceContext& run) {
  for (Count row = 0; row < task.batch * task.tokens; ++row) {
    for (Count head = 0; head < task.caches * task.kv_heads; ++head) {
      const Count cache = row / task.tokens * task.kv_heads + head % task.kv_heads;
      run.tensor(1 + head / task.kv_heads, run.op->precision.kv, task.head_dim)
          .set(cache * task.kv_capacity + row % task.tokens,
               run.tensor(0, task.source_pitch)
                   .columns(head * task.head_dim, task.head_dim)
                   .get(row));
    }
  }
}

}  // namespace xsim
