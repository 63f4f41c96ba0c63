#include "sim/ops/indexer/indexer.hpp"

#include <fmt/format.h>

#include "sim/ops/common/op_kinds.hpp"
#include "sim/ops/common/reference.hpp"

namespace xsim {
namespace {

OpKind indexer_kind() {
  using Keys = IndexerTask;
  return make_kind(
      "indexer", "Scores the keys that each query sees, for sparse attention to pick from.",
      Schema<Keys>()
          .optional("batch", &Keys::batch, dimension(), "1", "Sequences.")
          .required("heads", &Keys::heads, dimension(), "Query heads, which share one key.")
          .required("head_dim", &Keys::head_dim, dimension(), "Values in a head.")
          .required("q_len", &Keys::q_len, dimension(), "New tokens of each sequence.")
          .required("kv_len", &Keys::kv_len, dimension(), "Keys, the new tokens' included."),
      [](IndexerTask task, OpBuilder& builder) {
        if (task.q_len > task.kv_len)
          throw ValueError("kv_len includes the new tokens, so it must be at least q_len");
        check_row_length(builder.precision().kv, "head_dim", task.head_dim);
        task.kv_capacity = task.kv_len;
        builder.add(task);
      });
}

const RegisteredOp indexer_op{indexer_kind};

}  // namespace

std::vector<TaskOperand> operands_of(const IndexerTask& task, const Precision& precision) {
  using enum TaskOperand::Access;
  const Dtype dtype = precision.activations;
  return {{"queries", {task.batch, task.q_len, task.heads, task.head_dim}, dtype},
          {"weights", {task.batch, task.q_len, task.heads}, dtype},
          {"keys",
           {task.batch, task.kv_capacity, task.head_dim},
           precision.kv,
           read,
           Content::kv_cache},
          {"scores", {task.batch, task.q_len, task.kv_capacity}, dtype, write}};
}

Work work_of(const IndexerTask& task, const Precision& precision, Count step) {
  const Count keys = task.kv_len + step * task.kv_growth;
  const Count pairs =
      product(task.batch, product(task.q_len, keys) - product(task.q_len, task.q_len - 1) / 2);
  return {product(pairs, task.heads, task.head_dim + 1), product(pairs, task.heads),
          checked_add(tile_bytes(precision.activations, product(task.batch, task.q_len, task.heads),
                                 task.head_dim + 1),
                      tile_bytes(precision.kv, product(task.batch, keys), task.head_dim)),
          row_bytes(precision.activations, pairs)};
}

TaskTraits traits_of(const IndexerTask& task, const Precision& /*precision*/) {
  return {.tokens = product(task.batch, task.q_len)};
}

std::string signature_of(const IndexerTask& task) {
  return fmt::format("indexer batch={} heads={} head_dim={} q_len={} kv_len={}{}", task.batch,
                     task.heads, task.head_dim, task.q_len, task.kv_len,
                     task.kv_growth > 0 ? fmt::format("..{}", task.kv_capacity) : "");
}

void compute_reference(const IndexerTask& task, const ReferenceContext& run) {
  const Count length = task.kv_len + run.step * task.kv_growth;
  for (Count sequence = 0; sequence < task.batch; ++sequence) {
    const ValueMatrix keys =
        run.tensor(2, run.op->precision.kv, task.head_dim).get(sequence * task.kv_capacity, length);
    for (Count token = 0; token < task.q_len; ++token) {
      const Count row = sequence * task.q_len + token;
      const ValueMatrix queries = run.tensor(0, task.head_dim).get(row * task.heads, task.heads);
      const Values weights = run.tensor(1, task.heads).get(row);
      Values scores(length - task.q_len + token + 1);
      for (std::size_t key = 0; key < scores.size(); ++key) {
        for (Count head = 0; head < task.heads; ++head)
          scores[key] += weights[head] * std::max(0.0, dot(queries[head], keys[key]));
      }
      run.tensor(3, task.kv_capacity).set(row, scores);
    }
  }
}

}  // namespace xsim
