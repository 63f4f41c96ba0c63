#include "sim/ops/moe/moe.hpp"

#include "sim/ops/convert/convert.hpp"
#include "sim/ops/embedding/embedding.hpp"
#include "sim/ops/matmul/matmul.hpp"
#include "sim/ops/moe/routing.hpp"
#include "sim/ops/rows/rows.hpp"

namespace xsim {
namespace {

struct MoeKeys {
  Count m, hidden, intermediate, experts, top_k, seed, expert_parallel;
  double skew;
  bool gated, balanced;
};

/// The tokens of each expert that gets any, on the chip that has the most of those.
RowGroups route(const MoeKeys& keys) {
  if (keys.balanced) {
    const Count visits = ceil_div(product(keys.m, keys.top_k), keys.expert_parallel);
    std::vector<Count> rows(std::min(visits, keys.experts / keys.expert_parallel));
    for (Count i = 0; i < std::ssize(rows); ++i) rows[i] = (visits + i) / std::ssize(rows);
    return RowGroups::of(std::move(rows));
  }
  constexpr Count draws = 64;
  const RoutingSample sample({keys.experts, keys.top_k, keys.skew, keys.seed, keys.expert_parallel},
                             keys.m, draws);
  return sample.groups(std::llround(sample.mean_reached()));
}

void build_moe(MoeKeys keys, OpBuilder& builder) {
  if (keys.top_k > keys.experts) throw ValueError("top_k is more than there are experts");
  if (keys.experts % keys.expert_parallel != 0)
    throw ValueError("experts must be a multiple of expert_parallel");
  if (keys.balanced && (keys.skew > 0 || keys.seed > 0))
    throw ValueError("balanced routing has no routing_skew or seed; leave them out");
  const Precision& precision = builder.precision();
  check_row_length(precision.weights, "hidden", keys.hidden);
  check_row_length(precision.weights, "intermediate", keys.intermediate);
  const RowGroups groups = route(keys);
  const Count visits = keys.expert_parallel > 1 ? groups.tiles(1) : product(keys.m, keys.top_k);
  const auto multiply = [&](Count n, Count k, const TensorRef& input,
                            std::optional<VectorFunction> epilogue) {
    MatmulTask task = grouped_matmul(groups, n, k);
    task.epilogue = epilogue;
    // The experts that get no token take room too.
    const TensorRef weights = builder.allocate({"weights",
                                                {keys.experts / keys.expert_parallel, n, k},
                                                precision.weights,
                                                TaskOperand::Access::read,
                                                Content::weights});
    return builder.add(task, {{0, input}, {1, weights}}).at(2);
  };
  builder.add(dense_rows(VectorFunction::softmax, keys.m, keys.experts));
  const TensorRef routed = builder.add(EmbeddingTask{visits, keys.m, keys.hidden, true}).at(1);
  TensorRef raised = multiply(keys.intermediate * (keys.gated ? 2 : 1), keys.hidden, routed,
                              keys.gated ? VectorFunction::swiglu : VectorFunction::relu);
  if (precision.block_input)
    raised =
        builder.add(ConversionTask{visits, keys.intermediate, precision.activations}, {{0, raised}})
            .at(1);
  const Count per_token = ceil_div(visits, keys.m);
  builder.add(combine_experts(visits / per_token, per_token, keys.hidden),
              {{0, multiply(keys.hidden, keys.intermediate, raised, std::nullopt)}});
}

OpKind moe_kind() {
  return make_kind(
      "moe", "A mixture of experts from the router's scores on: two grouped matmuls and their sum.",
      Schema<MoeKeys>()
          .required("m", &MoeKeys::m, dimension(), "Tokens.")
          .required("hidden", &MoeKeys::hidden, dimension(), "Values of a token.")
          .required("intermediate", &MoeKeys::intermediate, dimension(), "Values inside an expert.")
          .required("experts", &MoeKeys::experts, accepts::count(1, max_experts), "Experts.")
          .required("top_k", &MoeKeys::top_k, accepts::count(1, max_experts),
                    "Those that a token goes to.")
          .optional("gated", &MoeKeys::gated, accepts::flag(), "true",
                    "An expert has SwiGLU and three matrices, or else ReLU and two.")
          .optional("expert_parallel", &MoeKeys::expert_parallel, accepts::count(1, max_chips), "1",
                    "The experts lie on so many chips. The op is the share of the one that reaches "
                    "the most experts, without the exchanges.")
          .optional("balanced", &MoeKeys::balanced, accepts::flag(), "false",
                    "The tokens go to the experts in turn, as in a benchmark, and not at random.")
          .optional("routing_skew", &MoeKeys::skew, accepts_skew(), "0",
                    "A token draws the i-th most popular expert with a weight of i to minus this.")
          .optional("seed", &MoeKeys::seed, accepts::count(0, Count{1} << 32), "0",
                    "Of the routing."),
      build_moe, {}, true);
}

const RegisteredOp moe_op{moe_kind};

}  // namespace
}  // namespace xsim
